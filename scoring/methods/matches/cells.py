"""Reads the text of one profile cell."""

import math
import re
import unicodedata
from functools import lru_cache

NO_VALUE = frozenset({"", "-", "?", "n/a", "nan", "null", "unknown"})
NO_PREFERENCE = frozenset(
    {"*", "all", "any", "anybody", "anyone", "both", "either", "everybody", "everyone", "no preference", "不限"}
)
GENDER_COLUMNS = frozenset({"gender", "sex", "性别"})
GENDERS = dict.fromkeys(["m", "male", "males", "man", "men", "男", "男性"], "male") | dict.fromkeys(
    ["f", "w", "female", "females", "woman", "women", "女", "女性"], "female"
)
_NUMBER = r"\d+(?:[.,]\d+)*"
_RANGE = re.compile(rf"({_NUMBER})?\s*(?:-|–|—|~|\.\.|to|\+|\||到|至)\s*({_NUMBER})?")

Values = tuple[str, ...]


@lru_cache(maxsize=8192)
def values_of(cell: str, separators: str = "|;") -> Values:
    """A cell's distinct values, whatever their case and spacing.

    >>> values_of(" Hiking | JAZZ;hiking")
    ('hiking', 'jazz')
    """
    parts = re.split(f"[{separators}]", unicodedata.normalize("NFKC", cell).casefold())
    tidy = (re.sub(r"^(-?\d+)\.0+$", r"\1", " ".join(part.split())) for part in parts)
    return tuple(sorted(set(tidy) - NO_VALUE))


def listed_in(cell: str) -> Values:
    """The values of a paired column. That is a list by its nature, so commas separate too, unlike in "Salem, OR"."""
    return values_of(cell, "|;,、")


def genders_in(cell: str) -> Values:
    """Values in one spelling, so that someone who seeks "women" meets someone who is "F"."""
    return tuple(sorted({GENDERS.get(value, value) for value in values_of(cell, "|;,/、")}))


def number_in(cell: str) -> float:
    """The cell as a finite number, else NaN. A comma before three digits marks thousands, any other the decimals."""
    try:
        number = float(re.sub(r",(?=\d{3}(?!\d))", "", cell).replace(",", "."))
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan


def range_in(cell: str) -> tuple[float, float]:
    """The bounds of "25-35", "25 to 35", "25+", "-35" or "30"; NaN if the cell is none of these."""
    found = _RANGE.fullmatch(unicodedata.normalize("NFKC", cell).casefold().strip())
    if not found or not any(found.groups()):
        return number_in(cell), number_in(cell)
    low, high = number_in(found[1]) if found[1] else -math.inf, number_in(found[2]) if found[2] else math.inf
    return (high, low) if high < low else (low, high)


def states_nothing(cell: str) -> bool:
    """Whether a wish is left empty, or welcomes everyone."""
    values = values_of(cell)
    return not values or not NO_PREFERENCE.isdisjoint(values)
