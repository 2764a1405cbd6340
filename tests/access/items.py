from tests.access.rules import READERS

RULES = {"person-neighbours": READERS, "api-neighbours": READERS}
