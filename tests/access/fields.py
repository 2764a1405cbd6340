from tests.access.rules import MANAGERS, READERS

RULES = {
    **dict.fromkeys(["fields", "api-fields"], READERS),
    **dict.fromkeys(["field", "field-add", "field-edit", "field-remove", "api-field-documents"], MANAGERS),
    **dict.fromkeys(["calibration", "calibrate", "calibration-reset", "api-calibration"], MANAGERS),
}


def arguments(dataset):
    return {"field": "diet"}
