"""Where a page of a list ended, so that the next page goes on from there although rows have left the list."""

import base64
import struct
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple, Self

from scoring.runs.packing import Entry

DEEPEST_OFFSET = 10_000
MOST_DRAWN = 1_000_000  # bounds the work that a made-up cursor can ask for
_PACKED = struct.Struct("<IIIqdq")
# How far the last row is looked for past its old place: new friends, or new search results, push it down.
MOST_PUSHED_DOWN = 200


class Cursor(NamedTuple):
    revision: int  # of the dataset, at the first page
    rank: int  # of the last row shown
    drawn: int  # entries up to that row, those that a filter dropped included
    candidate: int
    score: float
    last_event: int = 0  # at the first page, if the order follows the log

    def encode(self) -> str:
        return base64.urlsafe_b64encode(_PACKED.pack(*self)).decode().rstrip("=")

    @classmethod
    def decode(cls, text: str) -> Self:
        """Raises ValueError for anything that `encode` did not write."""
        try:
            cursor = cls(*_PACKED.unpack(base64.urlsafe_b64decode(text + "==")))
        except struct.error as error:
            raise ValueError("This is not a cursor.") from error
        if not cursor.is_within_reach:
            raise ValueError("This cursor is too deep.")
        return cursor

    @property
    def is_within_reach(self) -> bool:
        return self.rank <= DEEPEST_OFFSET and self.drawn <= MOST_DRAWN

    def resume(self, entries: Iterator[Entry]) -> Iterator[Entry]:
        """The entries after the last row shown."""
        passed = []
        for entry in islice(entries, self.drawn + MOST_PUSHED_DOWN):
            passed.append(entry)
            if entry.candidate == self.candidate:
                return entries
        # The row itself has gone, as a former friend does. Its score says where it stood, and among equals its place.
        higher = sum(entry.score > self.score for entry in passed)
        equal = sum(entry.score == self.score for entry in passed)
        end = min(max(self.drawn - 1, higher), higher + equal)
        return chain(passed[end:], entries)
