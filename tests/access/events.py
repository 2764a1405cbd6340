from tests.access.rules import MANAGERS

RULES = dict.fromkeys(["event-types", "try-history", "person-try-history"], MANAGERS)
