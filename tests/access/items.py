from tests.access.rules import MANAGERS, READERS

RULES = {"person-neighbours": READERS, "api-neighbours": READERS, "api-recommend": READERS, "rating-scale": MANAGERS}
