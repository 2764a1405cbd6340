from tests.access.rules import MANAGERS, READERS, SIGNED_IN, Split

RULES = {
    "datasets": Split(SIGNED_IN, set()),
    **dict.fromkeys(["overview", "people", "person", "person-friends", "person-items", "person-matches"], READERS),
    **dict.fromkeys(["items", "item", "api-item"], READERS),
    **dict.fromkeys(["influencers", "influencers-experiment", "api-influencers", "api-influence-experiment"], READERS),
    **dict.fromkeys(["score", "influencers-weights"], MANAGERS),
}
