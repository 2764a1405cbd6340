"""The settings among the files of an export."""

import json
import re
from typing import Any

from socialrec.datasets import limits
from socialrec.datasets.files.finding import File
from socialrec.datasets.files.text import SAMPLE_BYTES
from socialrec.datasets.importing.batches import as_name

MARK = "socialrec_settings"  # the key that tells our file from another program's; its value is the format's version
MARKED = re.compile(rf'"{MARK}"\s*:'.encode())


def holds_settings(file: File) -> bool:
    """Known by its mark, so that a renamed copy is never skipped."""
    if file.plain_name.suffix != ".json":
        return False
    return bool(MARKED.search(next(file.blocks(SAMPLE_BYTES), b"").replace(b"\0", b"")))  # UTF-16 has such bytes


def read_settings(file: File) -> dict[str, dict[str, Any]]:
    """By part. Whoever applies them checks their values."""
    try:
        saved = json.loads(next(file.blocks(limits.LINE_CHARACTERS)))
    except (ValueError, RecursionError) as error:
        raise file.refused(f"The settings are not valid JSON: {error}.") from error
    if not isinstance(saved, dict):
        raise file.refused("The settings are not valid. They must be an object.")
    saved.pop(MARK, None)
    for name, values in saved.items():
        if not isinstance(values, dict):
            raise file.refused(as_name(f"The settings are not valid. {name} must be an object."))
    return saved
