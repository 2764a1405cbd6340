"""Moving many rows between data frames and either database, without a model instance per row."""

from socialrec.datasets.bulk.reading import find_rows, read_chunks, read_frame, whole_table
from socialrec.datasets.bulk.writing import delete_rows, insert_frame, update_frame
from socialrec.datasets.snapshots import snapshot

__all__ = [
    "delete_rows",
    "find_rows",
    "insert_frame",
    "read_chunks",
    "read_frame",
    "snapshot",
    "update_frame",
    "whole_table",
]
