"""Mended interactions and events with no id go on from the number that their like already has."""

import numpy as np
import pandas as pd

from socialrec.datasets import bulk
from socialrec.datasets.importing.merging import EARLIER
from socialrec.datasets.importing.validation import UNNAMED_IN
from socialrec.datasets.models import Dataset
from socialrec.datasets.snapshots import snapshot
from socialrec.datasets.tables import Table


def after_earlier_repeats(table: Table, rows: pd.DataFrame, dataset: Dataset, revision: int) -> pd.DataFrame:
    """Mended rows go on counting where the import that skipped them, which published `revision`, left off.

    Rows of later revisions are not counted, so importing the mended rows twice adds them once.
    """
    if UNNAMED_IN not in rows or not (rows[UNNAMED_IN] >= 0).any():
        return rows
    wanted, last = set(rows["key"]), dict[str, int]()
    with snapshot():
        chunks = bulk.read_chunks(table.model.objects.of(dataset).filter(revision__lte=revision), ["key"])
        for key in (key for chunk in chunks for key in chunk["key"].tolist()):
            content, _, number = key.partition("-")
            if content in wanted and (not number or number.isdecimal()):
                last[content] = max(last.get(content, 0), int(number or 1))
    return rows.assign(**{EARLIER: np.array([last.get(key, 0) for key in rows["key"].tolist()])})
