from tests.access.rules import MANAGERS, READERS

RULES = {
    **dict.fromkeys(["match-rules", "api-match-rules", "api-match-tables"], READERS),
    **dict.fromkeys(["match-settings", "api-match-settings"], MANAGERS),
}
