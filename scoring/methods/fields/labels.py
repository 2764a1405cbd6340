"""Lines the consensus labels up with a placement's documents and fields."""

import pandas as pd

from scoring.methods.arithmetic import positions_of
from scoring.methods.fields.placement import REGIONS


def locate(labels: pd.DataFrame, documents: pd.Series, names: list[str]) -> pd.DataFrame:
    """`document`, `field` and `region` as numbers. Labels of unknown documents and fields are left out."""
    known = {"document": documents, "field": names, "region": REGIONS}
    located = pd.DataFrame({column: positions_of(labels[column], values) for column, values in known.items()})
    return located[(located >= 0).all(axis="columns")].reset_index(drop=True)
