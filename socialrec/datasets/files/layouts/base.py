from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from socialrec.datasets.files.names import plain
from socialrec.datasets.files.sheets import Sheet
from socialrec.datasets.importing.report import Report

# A kind of table and its cells, which keep the line numbers of their source.
Parts = Iterator[tuple[str, pd.DataFrame]]
# Takes a block of a sheet's rows, under plain headers.
Converter = Callable[[pd.DataFrame], Parts]


@dataclass(frozen=True)
class Surroundings:
    sheet: Sheet
    sheets: Sequence[Sheet]  # all those of the import
    report: Report


@dataclass(frozen=True)
class Layout:
    name: str
    kinds: tuple[str, ...]
    signature: tuple[str, ...]  # plain headers by which it is known
    converter: Callable[[Surroundings], Converter]
    implies: tuple[str, ...] = ()  # those of its kinds of which it gives only some rows

    def fits(self, sheet: Sheet) -> bool:
        return set(self.signature) <= set(map(plain, sheet.headers))


def plainly_headed(cells: pd.DataFrame) -> pd.DataFrame:
    cells = cells.rename(columns=plain).fillna("")
    return cells.loc[:, ~cells.columns.duplicated()]


def picked(rows: pd.DataFrame, **headers: str) -> pd.DataFrame:
    """Some columns under our names. One that the rows lack is empty."""
    return pd.DataFrame({name: rows.get(header, "") for name, header in headers.items()}, rows.index, dtype="str")
