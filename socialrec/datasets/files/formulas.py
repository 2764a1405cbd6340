"""What spreadsheets do to cells, and how an export guards against it.

Text that would run as a formula gets an apostrophe in front, which an import takes off again.
"""

import pandas as pd

from socialrec.datasets.importing.batches import Origin

FORMULA = r"[ \n]*[=+\-@\t\r]"
PLAIN_NEGATIVE = r"-[0-9]+"  # a spreadsheet shows this as it is
WITH_NEEDLESS_ZERO = r"[0-9]+[.,]00?"  # whole numbers in a column with gaps, or formatted as numbers
ROUNDED = r"[0-9][.,][0-9]+[eE]\+[0-9][0-9]"  # what becomes of long numbers
GUARDED = f"'*(?:{FORMULA}|(?:{WITH_NEEDLESS_ZERO}|{ROUNDED})$)"
FORCED_TEXT = r'^="([^"]*)"$'  # how some programs keep the zeros of 007


def escaped(text: pd.Series) -> pd.Series:
    risky = text.str.match(GUARDED) & ~text.str.fullmatch(PLAIN_NEGATIVE)
    return text.mask(risky, "'" + text[risky])


def unescaped(text: pd.Series) -> pd.Series:
    marked = text[text.str.startswith("'")].str.slice(1)
    return text if marked.empty else marked[marked.str.match(GUARDED)].reindex(text.index).fillna(text)


def typed_ids(ids: pd.Series, origin: Origin) -> pd.Series:
    """Ids without the marks of a spreadsheet: `="007"` is `007`, and where every id is like `7.0`, that is `7`."""
    suspects = ids[ids.str.contains("+", regex=False)]
    if len(rounded := suspects[suspects.str.fullmatch(ROUNDED)]):
        advice = "Format the column as text before the ids go in, or put an apostrophe in front if this is the id."
        raise origin.ambiguity(rounded, f"is a long number that a spreadsheet has rounded. {advice}")
    if ids.str.startswith('="').any():
        ids = ids.str.replace(FORCED_TEXT, r"\1", regex=True)
    if ids.name not in origin.literal_ids and ids.str.fullmatch(f" *(?:{WITH_NEEDLESS_ZERO})? *").all():
        return ids.str.strip().str.replace("[.,]0+", "", regex=True)
    origin.literal_ids.add(str(ids.name))
    return ids
