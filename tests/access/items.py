from tests.access.rules import MANAGERS, READERS

RULES = {"person-neighbours": READERS, "api-neighbours": READERS, "rating-scale": MANAGERS}
