"""Brings a stored ranking up to date."""

from collections.abc import Iterator, Sequence

from recommendations.record import Record
from recommendations.records import Records

KEYS_AT_ONCE = 200


def available_among(kind: str, keys: Sequence[int]) -> Iterator[tuple[int, Record]]:
    """The place and record of each person or item that is not erased, inactive or hidden, read as they are drawn."""
    records = Records(kind)
    for place, key in enumerate(keys):
        if key not in records:
            records.load(keys[place : place + KEYS_AT_ONCE])
        if (record := records[key]) and record.available:
            yield place, record
