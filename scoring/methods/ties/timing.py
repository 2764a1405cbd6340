"""What the times of two people's interactions say of their tie. Each signal is the same both ways.

They are measured by the log's own pace, so that they suit one of any length.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from scoring.methods.arithmetic import rows_of, stable_order
from scoring.methods.ties.interaction import Activity, relative

PERIODS = 100  # into which the log is cut, all about equally busy. Convention
FADING = 0.125  # an interaction counts half after this part of the median age of all. Tuned
LEAST_Z = 2  # standard errors by which ties must be seen to fade. Convention


def timing_signals(times: pd.Series, activity: Activity) -> dict[str, sparse.csr_array]:
    """Each is over the person's largest. There are none unless most rows have a time: the rest count nothing."""
    age = ((times.max() - times) / pd.Timedelta(days=1)).to_numpy(float)
    if times.count() <= len(times) / 2 or not (age > 0).any():
        return {}
    size = activity.pairs.shape[0]
    pair, age, count, way = _moments(activity, age)
    is_first = np.diff(pair, prepend=-1) > 0
    starts, usual_age = np.flatnonzero(is_first), np.median(age[age > 0])

    period = np.searchsorted(np.quantile(age, np.linspace(0, 1, PERIODS, endpoint=False)), age, side="right")
    wait = np.where(is_first, 0, -np.diff(age, prepend=0))
    is_answer = ~is_first & (np.diff(np.sign(way), prepend=0) != 0)
    usual_wait = np.median(wait[is_answer]) if is_answer.any() else 1
    sums = {
        "duration": wait / usual_age,
        "regularity": is_first | (np.diff(period, prepend=0) != 0),
        "responsiveness": is_answer / (1 + wait / usual_wait),
    }
    if _ties_fade(np.cumsum(is_first), age, count):
        sums["recent_exchange"] = count * 0.5 ** (age / (FADING * usual_age))
    cells = np.divmod(pair[starts], size)
    signals = {}
    for name, values in sums.items():
        one_way = sparse.csr_array((np.log1p(np.add.reduceat(values.astype(float), starts)), cells), (size, size))
        signals[name] = relative(one_way + one_way.T)
    return signals


def _moments(activity: Activity, age: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each two people and moment, earliest first: a number for the two, the age, the count and the net direction.

    Rows of one moment have no order, so neither answers the other.
    """
    sender, recipient = rows_of(activity.pairs), activity.pairs.indices
    numbers = np.minimum(sender, recipient).astype(np.int64) * activity.pairs.shape[0] + np.maximum(sender, recipient)
    _, place = np.unique(numbers, return_inverse=True)
    rows = np.argsort(-age)[: np.count_nonzero(~np.isnan(age))]
    rows = rows[stable_order(place[activity.pair[rows]])]
    directed, age = activity.pair[rows], age[rows]
    pair = numbers[directed]
    starts = np.flatnonzero((np.diff(pair, prepend=-1) != 0) | (np.diff(age, prepend=-1) != 0))
    sums = (np.add.reduceat(values, starts) for values in (activity.count[rows], np.sign(sender - recipient)[directed]))
    return pair[starts], age[starts], *sums


def _ties_fade(pair: np.ndarray, age: np.ndarray, count: np.ndarray) -> bool:
    """Whether the log's last third is more like its second than like its first. If not, fading would only add noise.

    Where ties hold steady, each pair's term is as likely to be negative as positive.
    """
    third = np.searchsorted(np.quantile(age, [1 / 3, 2 / 3]), age)
    last, second, first = (np.log1p(np.bincount(pair, count * (third == number))) for number in range(3))
    terms = last * (second - first)
    return terms.sum() > LEAST_Z * np.sqrt(terms @ terms)
