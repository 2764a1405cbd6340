"""The settings among the files of an export."""

import json
import re

from django.core.exceptions import ValidationError

from socialrec.datasets import limits
from socialrec.datasets.files.finding import File
from socialrec.datasets.files.text import SAMPLE_BYTES
from socialrec.datasets.importing.batches import as_name
from socialrec.datasets.saved_settings import MARK, Values, clean_settings

MARKED = re.compile(rf'"{MARK}"\s*:'.encode())


def holds_settings(file: File) -> bool:
    """Known by its mark, so that a renamed copy is never skipped."""
    if file.plain_name.suffix != ".json":
        return False
    return bool(MARKED.search(next(file.blocks(SAMPLE_BYTES), b"").replace(b"\0", b"")))  # UTF-16 has such bytes


def read_settings(file: File) -> dict[str, Values]:
    try:
        saved = json.loads(next(file.blocks(limits.LINE_CHARACTERS)))
        if not isinstance(saved, dict):
            raise ValidationError("They must be an object.")
        return clean_settings(saved)
    except (ValueError, RecursionError) as error:
        raise file.refused(f"The settings are not valid JSON: {error}.") from error
    except ValidationError as error:
        raise file.refused(as_name(f"The settings are not valid. {' '.join(error.messages)}")) from error
