"""Numbers as people write them."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from socialrec.datasets.importing.batches import Origin

PLAIN = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
EITHER_WAY = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
SPACED_GROUPS = r"[+-]?\d{1,3}([ '’]\d{3})+([.,]\d+)?"
OTHER_MARK = {".": ",", ",": "."}


def parse_numbers(text: pd.Series, origin: Origin, whole: bool) -> pd.Series:
    """Floats, with NaN for what is no number."""
    text = text.str.replace("−", "-")
    spaced = text.str.fullmatch(SPACED_GROUPS)
    text = text.mask(spaced, text[spaced].str.replace(r"[^\d.,+-]", "", regex=True))
    unclear = text.str.fullmatch(EITHER_WAY)
    if origin.decimal_mark is None:
        origin.decimal_mark = _decimal_mark_shown(text[~unclear])
    mark = origin.decimal_mark
    if mark is None and unclear.any():
        mark = _likely_mark(text[unclear], origin, whole)
    mark = mark or "."
    grouped = text.str.fullmatch(_grouped(mark))
    text = text.mask(grouped, text[grouped].str.replace(OTHER_MARK[mark], "")).str.replace(",", ".")
    plain = pa.array(text.where(text.str.fullmatch(PLAIN)))
    return pd.Series(pc.cast(plain, pa.float64()).to_numpy(zero_copy_only=False), text.index)


def _grouped(decimal_mark: str) -> str:
    between = f"[{OTHER_MARK[decimal_mark]}]"
    return rf"[+-]?[1-9]\d{{0,2}}({between}\d{{2,3}})*{between}\d{{3}}([{decimal_mark}]\d+)?"


def _decimal_mark_shown(text: pd.Series) -> str | None:
    marked = text[text.str.contains("[.,]")]
    shown = [mark for mark in ".," if marked.str.fullmatch(rf"[+-]?\d*[{mark}]\d+|{_grouped(mark)}").any()]
    return shown[0] if len(shown) == 1 else None


def _likely_mark(unclear: pd.Series, origin: Origin, whole: bool) -> str:
    """The decimal mark of a file whose only marked numbers look like 1,234 or 1.234."""
    mark = unclear.iloc[0][-4]
    if whole and not unclear.str.endswith("000").all():
        return OTHER_MARK[mark]
    if mark == origin.likely_decimal_mark or whole:
        return origin.likely_decimal_mark
    raise origin.ambiguity(
        unclear,
        "could be in the thousands or a fraction. Say which the decimal mark is (--decimal point or comma).",
        "decimal",
    )
