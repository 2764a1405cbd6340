"""Interactions with no id are keyed by their content. The second of a kind gets `-2` behind its key, and so on."""

import numpy as np
import pandas as pd

from socialrec.datasets import bulk
from socialrec.datasets.importing.validation import UNNAMED_IN
from socialrec.datasets.models import Dataset, Interaction
from socialrec.datasets.snapshots import snapshot

EARLIER = "earlier"  # for a mended row, how many of its kind came with the rest of its file


def number_repeats(frames: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """Within one file, each repeat gets its own key."""
    if UNNAMED_IN not in frames[0]:
        return frames
    rows = pd.concat([frame[["key", UNNAMED_IN]] for frame in frames], ignore_index=True)
    earlier = np.concatenate([frame.get(EARLIER, np.zeros(len(frame), int)) for frame in frames])
    occurrence = rows.groupby(["key", UNNAMED_IN], sort=False).cumcount() + 1 + earlier
    again = (occurrence > 1) & (rows[UNNAMED_IN] >= 0)
    keys = rows["key"].mask(again, rows["key"][again] + "-" + occurrence[again].astype("str")).array
    ends = np.cumsum([len(frame) for frame in frames])
    return [frame.assign(key=keys[end - len(frame) : end]) for frame, end in zip(frames, ends, strict=True)]


def after_earlier_repeats(rows: pd.DataFrame, dataset: Dataset, revision: int) -> pd.DataFrame:
    """Mended rows go on counting where the import that skipped them, which published `revision`, left off.

    Rows of later revisions are not counted, so importing the mended rows twice adds them once.
    """
    if UNNAMED_IN not in rows or not (rows[UNNAMED_IN] >= 0).any():
        return rows
    wanted, last = set(rows["key"]), dict[str, int]()
    with snapshot():
        chunks = bulk.read_chunks(Interaction.objects.of(dataset).filter(revision__lte=revision), ["key"])
        for key in (key for chunk in chunks for key in chunk["key"].tolist()):
            content, _, number = key.partition("-")
            if content in wanted and (not number or number.isdecimal()):
                last[content] = max(last.get(content, 0), int(number or 1))
    return rows.assign(**{EARLIER: np.array([last.get(key, 0) for key in rows["key"].tolist()])})
