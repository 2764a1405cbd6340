"""Quotes that are not as RFC 4180 has them."""

import csv
import re
from collections.abc import Iterable

BACKSLASHED = re.compile(r'\\(["\\])')


def backslashed_row(lines: Iterable[str], delimiter: str) -> tuple[list[str], int] | None:
    r"""The first row and how many lines it takes, if it writes a quote as `\"`, as MySQL and PHP do."""
    doubled = (BACKSLASHED.sub(lambda found: found[1].replace('"', '""'), line) + "\n" for line in lines)
    reader = csv.reader(doubled, delimiter=delimiter, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return None


def are_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether the lines of one quoted cell are rather rows, of which the first and the last hold a stray quote."""
    first, last = lines[0].split(delimiter), lines[-1].split(delimiter)
    if not len(first) == len(last) == width > 1:
        return False
    if first[0].isdigit():
        return last[0].isdigit()
    return bool(last[0]) and f"{delimiter} " not in lines[-1]  # as a sentence with commas has
