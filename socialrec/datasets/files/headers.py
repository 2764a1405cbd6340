"""Where a file's header is, if it has one. Titles and comments may stand above it."""

import re
from dataclasses import dataclass
from statistics import median_low

from socialrec.datasets.files.names import count_known
from socialrec.datasets.importing.batches import as_name

TITLE_ROWS = 30  # how far down the header may be
COMMENT_MARKS = ("#", "%")
PLAIN_COMMENT = re.compile(r"[#%]([#%\s]|$)")  # whereas `#1` may be an id
NUMBER = re.compile(r"[+-]?[\d.,]+")
UNNAMED = re.compile(r"column \d+")
AGAIN = " (again "  # in the name of a column whose header repeats an earlier one


@dataclass(frozen=True)
class Top:
    """What precedes the data."""

    headers: list[str]
    first_line: int  # of the data
    has_header: bool = True
    comments: tuple[str, ...] = ()


def find_top(numbered: list[tuple[int, list[str]]], has_header: bool | None) -> Top:
    """`numbered` is the first rows that are not empty, with their lines. `has_header` is the user's word, if any."""
    rows = [[cell.strip() for cell in cells] for _, cells in numbered]
    start = next((n for n, cells in enumerate(rows) if not cells[0].startswith(COMMENT_MARKS)), len(rows))
    while start and _is_data(rows[start - 1], rows[start:]):
        start -= 1
    comments = tuple(" ".join(cells) for cells in rows[:start])
    kept = [n for n, cells in enumerate(rows) if n < start or cells[0] not in COMMENT_MARKS]
    rows, numbered = [rows[n] for n in kept], [numbered[n] for n in kept]
    for cells in rows[:start]:  # SNAP's "# FromNodeId ToNodeId" is a header with one cell too many
        if cells[0] in COMMENT_MARKS and len(cells) > len(rows[-1]):
            del cells[0]
    usual = median_low([_filled(cells) for cells in rows[start:]] or [0])
    first = None if has_header is False else _best_named(rows, start, usual)
    if first is None:
        first = next((n for n in range(start, len(rows)) if _filled(rows[n]) >= min(usual, 2)), None)
        if first is None:
            return Top([], 1)
        if not (_looks_like_header(rows[first], rows[first + 1 :]) if has_header is None else has_header):
            return Top(
                distinct_headers([""] * max(map(filled_width, rows[first:]))), numbered[first][0], False, comments
            )
    return Top(
        distinct_headers(rows[first][: max(map(filled_width, rows[first:]))]), numbered[first][0] + 1, True, comments
    )


def _is_data(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row whose first cell begins like a comment is shaped like the rows below it."""
    if PLAIN_COMMENT.match(cells[0]) or cells[0].endswith(":") or count_known(cells) > 1:
        return False
    if not below:
        return True
    alike = [row for row in below if len(row) == len(cells)]
    if len(alike) <= len(below) / 2 or count_known(below[0]) == len(below[0]) or count_known(below[0]) > 1:
        return False
    return all(
        not cell or NUMBER.fullmatch(cell) or not all(NUMBER.fullmatch(row[position]) for row in alike)
        for position, cell in enumerate(cells[1:], 1)
    )


def _best_named(rows: list[list[str]], start: int, usual: int) -> int | None:
    """The row with the most names that we know. The comments end at `start`, and a row has `usual` cells filled."""
    best, best_rank, widest = None, (0, 0), 0
    for position, cells in enumerate(rows[: start + TITLE_ROWS]):
        known, filled = count_known(cells), _filled(cells)
        if position < start:
            could_be = known > 1 and len(cells) == len(rows[-1])
        else:
            could_be, widest = known > 1 or known == filled or filled > widest, max(widest, filled)
        if could_be and known and (known, filled) > best_rank:
            best, best_rank = position, (known, filled)
            if position >= start and filled >= usual and not any(cell[:1].isdigit() for cell in cells):
                break  # it is no title, and the data below may hold such words as "owner" or "comment"
    return best


def _looks_like_header(cells: list[str], below: list[list[str]]) -> bool:
    values = {cell for row in below for cell in row}
    return not any(NUMBER.fullmatch(cell) or cell in values for cell in cells if cell)


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def filled_width(cells: list[str]) -> int:
    return max((number for number, cell in enumerate(cells, 1) if cell), default=0)


def distinct_headers(headers: list[str]) -> list[str]:
    names: list[str] = []
    for number, header in enumerate(map(as_name, headers), 1):
        name = header or f"column {number}"
        names.append(f"{name}{AGAIN}{number})" if name in names else name)
    return names
