"""Ways to hold rows out. None of them looks at a label or a rating."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scoring.methods.arithmetic import pair_codes, positions_of
from scoring.methods.community import TIMED, Community

HELD_OUT_SHARE = 0.2  # Convention
# Methods are fitted on everyone, and measured on a sample of this many people, documents or items. Bound
MOST_MEASURED = 5000
SMALL_DATA = 200_000  # above this many posts and interactions, five fits of each method would take too long. Bound


def cutting_time(times: pd.Series) -> pd.Timestamp | None:
    """The moment after which a fifth of the rows fall. None if most have no time, or most of that fifth share it."""
    if times.count() <= len(times) / 2:
        return None
    moment = times.quantile(1 - HELD_OUT_SHARE, interpolation="lower")
    return moment if (times > moment).sum() >= times.count() * HELD_OUT_SHARE / 4 else None


def until(data: Community, moment: pd.Timestamp) -> Community:
    """The data as it stood at that moment. Rows with no time stay."""
    tables = {kind: getattr(data, kind) for kind in TIMED}
    past = data.with_tables(**{kind: table[~(table["time"] > moment)] for kind, table in tables.items()})
    labels = past.field_labels
    return past.with_tables(field_labels=labels[positions_of(labels["document"], past.documents["id"]) >= 0])


def split_ratings(
    data: Community, moment: pd.Timestamp | None, random: np.random.Generator
) -> tuple[Community, np.ndarray, str]:
    """The training data, whether each rating is held out, and a sentence that says so. With no moment, at random."""
    if moment:
        held = (data.ratings["time"] > moment).to_numpy()
        return until(data, moment), held, f"The {held.sum():,} ratings after {moment:%Y-%m-%d %H:%M} are held out."
    held = random.random(len(data.ratings)) < HELD_OUT_SHARE
    return data.with_tables(ratings=data.ratings[~held]), held, f"{held.sum():,} random ratings are held out."


def ordered_pair_keys(first: ArrayLike, second: ArrayLike) -> pd.Index:
    return pd.Index(pair_codes(first, second))


def pair_keys(first: ArrayLike, second: ArrayLike) -> pd.Index:
    """One number for two people, whichever of them comes first."""
    return ordered_pair_keys(np.minimum(first, second), np.maximum(first, second))


def fold_count(data: Community) -> int:
    return 5 if len(data.posts) + len(data.interactions) <= SMALL_DATA else 2


def folds(units: pd.Series, count: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    """For each fold, whether each row is in it. A unit's rows stay together."""
    codes, distinct = pd.factorize(units)
    fold = (random.permutation(len(distinct)) % count)[codes]
    return (fold == number for number in range(count))


def sampled(rows: pd.DataFrame, unit: str, random: np.random.Generator, most: int = MOST_MEASURED) -> pd.DataFrame:
    """The rows of at most that many units."""
    return rows[rows[unit].isin(random.permutation(np.asarray(rows[unit].unique()))[:most])]
