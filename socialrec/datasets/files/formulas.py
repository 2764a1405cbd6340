"""What spreadsheets do to cells, and how an export guards against it.

Text that would run as a formula gets an apostrophe in front, which an import takes off again.
"""

import pandas as pd

FORMULA = r"[ \n]*[=+\-@\t\r]"
PLAIN_NEGATIVE = r"-[0-9]+"  # a spreadsheet shows this as it is
WITH_NEEDLESS_ZERO = r"[0-9]+\.0"  # what becomes of whole numbers in a column with gaps
ROUNDED = r"[0-9][.,][0-9]+[eE]\+[0-9][0-9]"  # what becomes of long numbers
GUARDED = f"'*(?:{FORMULA}|(?:{WITH_NEEDLESS_ZERO}|{ROUNDED})$)"
FORCED_TEXT = r'^="([^"]*)"$'  # how some programs keep the zeros of 007


def escaped(text: pd.Series) -> pd.Series:
    risky = text.str.match(GUARDED) & ~text.str.fullmatch(PLAIN_NEGATIVE)
    return text.mask(risky, "'" + text[risky])


def unescaped(text: pd.Series) -> pd.Series:
    marked = text[text.str.startswith("'")].str.slice(1)
    return text if marked.empty else marked[marked.str.match(GUARDED)].reindex(text.index).fillna(text)


def as_typed(ids: pd.Series) -> pd.Series:
    """Ids without the marks of a spreadsheet: `="007"` is `007`, and where every id is like `7.0`, that is `7`."""
    if ids.str.startswith('="').any():
        return ids.str.replace(FORCED_TEXT, r"\1", regex=True)
    if ids.str.endswith(".0").any() and ids.str.fullmatch(f"(?:{WITH_NEEDLESS_ZERO})?").all():
        return ids.str.removesuffix(".0")
    return ids


def rounded(ids: pd.Series) -> pd.Series:
    """The ids that have lost digits."""
    suspects = ids[ids.str.contains("+", regex=False)]
    return suspects[suspects.str.fullmatch(ROUNDED)]
