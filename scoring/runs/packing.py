"""The bytes of a stored list: fixed-width little-endian entries, described by the run's layout."""

import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import starmap
from operator import itemgetter
from typing import Any

import numpy as np

# One [name, struct code, width] per column, where a width of 0 is a single value. Candidate and score come first.
Layout = list[list[Any]]
STRUCT_CODES = dict(zip("b1 i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split(), "?bBhHiIqQefd", strict=True))  # noqa: SIM905


@dataclass(slots=True)
class Entry:
    """A candidate in someone's list. It and the people and items in its evidence are primary keys; 0 is none."""

    candidate: int
    score: float
    evidence: Mapping[str, Any] = field(default_factory=dict)
    fallback: bool = False


def pack(owners: np.ndarray, columns: dict[str, np.ndarray]) -> tuple[Layout, dict[int, bytes]]:
    """The layout, and each owner's bytes. An owner's entries lie together."""
    types = [(name, values.dtype.newbyteorder("<"), values.shape[1:]) for name, values in columns.items()]
    records = np.empty(len(owners), types)
    for name, values in columns.items():
        records[name] = values
    layout = [[name, STRUCT_CODES[dtype.str[1:]], shape[0] if shape else 0] for name, dtype, shape in types]
    starts = np.flatnonzero(np.diff(owners, prepend=0))
    parts = np.split(records.view(np.uint8), starts * records.itemsize)[1:]
    return layout, dict(zip(owners[starts].tolist(), map(np.ndarray.tobytes, parts), strict=True))


class Unpacker:
    def __init__(self, layout: Layout) -> None:
        self._entry = struct.Struct("<" + "".join(code * max(width, 1) for _, code, width in layout))
        first_two = self._entry.format[:3]
        self._bare_entry = struct.Struct(f"{first_two}{self._entry.size - struct.calcsize(first_two)}x")
        self._slots: dict[str, int | slice] = {}
        start = 0
        for name, _, width in layout:
            self._slots[name] = slice(start, start + width) if width else start
            start += max(width, 1)

    def entries(self, packed: bytes) -> Iterator[Entry]:
        if not packed:
            return
        names, columns = list(self._slots), itemgetter(*self._slots.values())
        for values in self._entry.iter_unpack(packed):
            yield Entry(values[0], values[1], dict(zip(names, columns(values), strict=True)))

    def bare_entries(self, packed: bytes) -> Iterator[Entry]:
        """Without their evidence, which is most of the work and which only reasons need."""
        return starmap(Entry, self._bare_entry.iter_unpack(packed) if packed else ())
