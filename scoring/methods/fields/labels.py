"""Lines the consensus labels up with a placement's documents and fields."""

import numpy as np
import pandas as pd

from scoring.methods.fields.placement import REGIONS


def locate(labels: pd.DataFrame, documents: pd.Series, names: list[str]) -> pd.DataFrame:
    """`document`, `field` and `region` as numbers. Labels of unknown documents and fields are left out."""
    known = {"document": documents, "field": names, "region": REGIONS}
    located = pd.DataFrame({column: positions(labels[column], values) for column, values in known.items()})
    return located[(located >= 0).all(axis="columns")].reset_index(drop=True)


def positions(wanted: pd.Series, values: pd.Series | list[str] | tuple[str, ...]) -> np.ndarray:
    """Where each of `wanted` first stands in `values`, or -1. Quick when few are wanted among millions."""
    listed = pd.Series(values, dtype="str").reset_index(drop=True)
    found = listed[listed.isin(wanted.unique())].drop_duplicates()
    return np.append(found.index, -1)[pd.Index(found).get_indexer(wanted)]
