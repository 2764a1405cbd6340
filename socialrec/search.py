"""Finding rows by words, whatever their order, case, accents and kind of apostrophe.

Each word becomes a regular expression that lists every spelling of each of its letters. So nothing is stored, and
SQLite and PostgreSQL agree, with no extension and under any locale.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from typing import Any

from django.db.models import F, Lookup, Q, QuerySet

MOST_WORDS = 8
APOSTROPHES = "'`´‘’‛′ʹʻʼʾʿ＇"
# Unicode's block of Combining Diacritical Marks. The marks of other scripts, such as Thai vowels, are letters.
ACCENTS = "\u0300-\u036f"
IGNORED = f"[{APOSTROPHES}{ACCENTS}]"
# Letters that Unicode does not take apart, as they are typed on an English keyboard.
PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
# One letter of a folded word, or two that a name may write as one: ß, æ, œ and þ.
LETTER = re.compile("ss|ae|oe|th|.")
SEPARATORS = re.compile(r"[\s,、،]+")


def fold(text: str) -> str:
    """
    >>> fold("Zoë O’Brien-Strauß")
    'zoe obrien-strauss'
    """
    # Some apostrophes would decompose into a space and an accent.
    decomposed = unicodedata.normalize("NFKD", re.sub(IGNORED, "", text)).casefold()
    return unicodedata.normalize("NFC", re.sub(IGNORED, "", decomposed)).translate(PLAIN_LETTERS)


def words_of(query: str) -> list[str]:
    return [word for word in SEPARATORS.split(fold(query)) if word][:MOST_WORDS]


def matching(rows: QuerySet[Any], query: str, *columns: str) -> QuerySet[Any]:
    """The rows that hold each word of the query in one of the columns, by id."""
    words = words_of(query)
    if query.strip() and not words:
        return rows.none()
    for word in words:
        rows = rows.filter(Q(*(HoldsWord(F(column), word) for column in columns), _connector=Q.OR))
    return rows.order_by("key")


class HoldsWord(Lookup):
    """Whether a text, once folded, holds a folded word."""

    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        column, params = self.process_lhs(compiler, connection)
        return f"{column} {connection.operators['regex']}", (*params, _pattern(self.rhs))

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        """Here a regular expression is a call to Python for each row. ASCII text, at one byte a letter, needs none."""
        column, params = self.process_lhs(compiler, connection)
        is_ascii = f"length({column}) = length(CAST({column} AS BLOB))"
        plainly = f"instr(lower(replace(replace({column}, '''', ''), '`', '')), %s) > 0"
        by_pattern, pattern_params = self.as_sql(compiler, connection)
        sql = f"CASE WHEN {is_ascii} THEN {plainly} ELSE {by_pattern} END"
        return sql, (*params, *params, *params, self.rhs, *pattern_params)


def _pattern(word: str) -> str:
    return f"{IGNORED}*".join(_letter_pattern(letter) for letter in LETTER.findall(word))


def _letter_pattern(letter: str) -> str:
    spellings = _spellings().get(letter, "")
    if len(letter) > 1:
        return f"(?:{_letter_pattern(letter[0])}{IGNORED}*{_letter_pattern(letter[1])}|[{spellings}])"
    one_character = f"[{re.escape(letter + spellings)}]"
    # macOS writes a Korean syllable, or a kana with its voicing mark, as several characters.
    decomposed = unicodedata.normalize("NFD", letter)
    return one_character if decomposed == letter else f"(?:{one_character}|{decomposed})"


@cache
def _spellings() -> dict[str, str]:
    """For each folded letter, the other characters of the Basic Multilingual Plane that fold to it."""
    found: dict[str, str] = defaultdict(str)
    for character in map(chr, range(0x10000)):
        is_candidate = unicodedata.decomposition(character) or character.lower() != character.upper()
        if is_candidate and (folded := fold(character)) != character:
            found[folded] += character
    return dict(found)
