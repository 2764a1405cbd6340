"""A person or an item, as a list shows it."""

from typing import Any, NamedTuple

import orjson


class Record(NamedTuple):
    pk: int
    id: str
    name: str  # the id, where there is no name
    available: bool  # active, or not hidden
    category: str = ""
    owner: int | None = None
    stored_profile: str | None = None

    @property
    def profile(self) -> dict[str, Any]:
        return orjson.loads(self.stored_profile or "{}")
