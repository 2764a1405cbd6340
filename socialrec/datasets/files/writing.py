"""Frames as CSV that an import reads back unchanged, and in which a spreadsheet finds no formula."""

from collections.abc import Iterable, Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from socialrec.datasets.files.formulas import escaped
from socialrec.datasets.importing.batches import text_column

# Other separators are quoted too, so that a spreadsheet that splits at them keeps the cell whole.
NEEDS_QUOTES = r'[",;\t\r\n]|^ | $'


def csv_pieces(frames: Iterable[pd.DataFrame]) -> Iterator[str]:
    """The first frame's header, then each frame's rows. Numbers are not rounded, and times are UTC."""
    for number, frame in enumerate(frames):
        if number == 0:
            yield ",".join(_cells(pd.Series(frame.columns, dtype="str"))) + "\n"
        if len(frame):
            cells = [pa.array(_cells(column)) for _, column in frame.items()]
            lines = pc.binary_join_element_wise(*cells, pa.scalar(",", pa.large_string()))
            yield "\n".join(lines.to_pylist()) + "\n"


def _cells(values: pd.Series) -> pd.Series:
    text = text_column(values)
    if values.dtype.kind == "M":
        return (text.str.replace(" ", "T").str.replace(r"\.0+$", "", regex=True) + "Z").mask(text == "", "")
    if values.dtype.kind in "biuf":
        return text
    text = escaped(text)
    special = text.str.contains(NEEDS_QUOTES)
    return text.mask(special, '"' + text[special].str.replace('"', '""') + '"')
