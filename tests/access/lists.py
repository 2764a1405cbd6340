from tests.access.rules import MANAGERS, READERS, Split

RULES = {
    **dict.fromkeys(["api-friends", "api-items", "api-matches", "api-predictions"], READERS),
    **dict.fromkeys(["api-many-friends", "api-many-items", "api-many-matches"], READERS),
    **dict.fromkeys(["api-runs", "api-task"], Split(READERS, MANAGERS)),
}
