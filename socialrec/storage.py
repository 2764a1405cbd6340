"""Writing files whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.core.files.storage import FileSystemStorage


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Where to write what is to become `path`. If the writing fails, as on a full disk, nothing is left of it."""
    draft = path.with_name(f".{uuid4().hex}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Storage(FileSystemStorage):
    """Django's own leaves behind as much of a file as it could write."""

    def _save(self, name: str, content: Any) -> str:
        try:
            return super()._save(name, content)  # type: ignore[misc]
        except BaseException:
            self.delete(name)
            raise
