"""The two grid searches of section 5.2 of the paper, each measured on labels that it did not see."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scoring.methods.base import CannotFit
from scoring.methods.fields.labels import locate
from scoring.methods.fields.placement import BOUNDARY, Placement, regions_of
from scoring.methods.metrics import ndcg

Setting = tuple[float, ...]

THRESHOLD_PAIRS: list[Setting] = [(alpha / 10, beta / 10) for alpha in range(11) for beta in range(alpha)]
WEIGHT_TRIPLES: list[Setting] = [(a / 10, b / 10, (10 - a - b) / 10) for a in range(11) for b in range(11 - a)]
HELD_OUT_ONE_IN = 3  # of the labels, on which the chosen setting is checked. Convention
DOCUMENTS_PER_REGION = 15  # the labels that a search for thresholds needs. Convention
SCORERS, SCORES_EACH = 6, 3  # the friend scores that a search for weights needs. Convention
LIST_LENGTH = 50  # of the NDCG by which weights are compared. Convention


@dataclass(frozen=True)
class Trial:
    setting: Setting
    quality: float


@dataclass(frozen=True)
class Search:
    grid: list[Trial]  # on the labels that were searched
    before: Trial  # the setting that was in use, on the held-out labels
    after: Trial  # the best of the grid, on the held-out labels
    searched: int  # documents or people
    held_out: int
    adopted: bool  # false if `after` is worse than `before`

    @property
    def setting(self) -> Setting:
        """The one to use from now on."""
        return (self.after if self.adopted else self.before).setting


def thresholds_need(labels: pd.DataFrame) -> str:
    """A sentence on how many more labels the search for thresholds needs, or "" if it has enough."""
    have = labels.groupby("region")["document"].nunique()
    short = {region: DOCUMENTS_PER_REGION - have.get(region, 0) for region in ("positive", "negative")}
    more = " and ".join(f"{count} more {region}" for region, count in short.items() if count > 0)
    return more and (
        f"The thresholds need {DOCUMENTS_PER_REGION} documents voted positive in some field, and as many voted "
        f"negative: collect {more}."
    )


def search_thresholds(placement: Placement, labels: pd.DataFrame, seed: int = 0) -> Search:
    """The best (alpha, beta) by accuracy, with each voted region counting equally.

    That is the mean of the paper's accuracy over all its samples of equally many documents per region. The boundary
    region counts only once it has enough documents.
    """
    if need := thresholds_need(labels):
        raise CannotFit(need)
    located = locate(labels, placement.documents["id"], placement.names)
    if located.loc[located["region"] == BOUNDARY, "document"].nunique() < DOCUMENTS_PER_REGION:
        located = located[located["region"] != BOUNDARY]
    documents, fields, voted = (located[column].to_numpy() for column in ("document", "field", "region"))
    scores = placement.scores[documents, fields]

    def accuracy(setting: Setting, part: np.ndarray) -> float:
        right = regions_of(scores[part], *setting) == voted[part]
        return float(pd.Series(right).groupby(voted[part]).mean().mean())

    # Documents with the same regions are dealt out together, so that both sides get their share of the rare ones.
    kinds = pd.crosstab(documents, voted).gt(0).dot(2 ** np.unique(voted))
    return _search(THRESHOLD_PAIRS, (placement.alpha, placement.beta), accuracy, documents, kinds, seed)


def weights_need(tie_scores: pd.DataFrame) -> str:
    """A sentence on how many more people must score their friends, or "" if enough have."""
    more = SCORERS - _telling(tie_scores)["user"].nunique()
    wanted = f"{SCORERS} people who each scored at least {SCORES_EACH} friends, not all alike"
    return f"The weights need {wanted}: ask {more} more." if more > 0 else ""


def _telling(tie_scores: pd.DataFrame) -> pd.DataFrame:
    """The scores of those who gave enough of them to tell one ranking from another."""
    own = tie_scores.groupby("user")["score"]
    return tie_scores[(own.transform("size") >= SCORES_EACH) & (own.transform("nunique") > 1)]


def search_weights(
    parts_of: Callable[[np.ndarray, np.ndarray], np.ndarray], tie_scores: pd.DataFrame, in_use: Setting, seed: int = 0
) -> Search:
    """The best weights of Eq. 22 by mean NDCG@50. `parts_of` gives the three parts of pairs of people."""
    if need := weights_need(tie_scores):
        raise CannotFit(need)
    users, friends, grades = (_telling(tie_scores)[column].to_numpy() for column in ("user", "friend", "score"))
    parts = parts_of(users, friends)

    def mean_ndcg(setting: Setting, part: np.ndarray) -> float:
        return float(ndcg(users[part], grades[part], parts[part] @ setting, LIST_LENGTH).mean())

    return _search(WEIGHT_TRIPLES, in_use, mean_ndcg, users, pd.Series(0, np.unique(users)), seed)


def _search(
    settings: list[Setting],
    in_use: Setting,
    quality: Callable[[Setting, np.ndarray], float],
    owners: np.ndarray,
    kinds: pd.Series,
    seed: int,
) -> Search:
    """Each label has an owner, a document or a person, and all of an owner's labels fall on one side."""
    held_out = kinds.sample(frac=1, random_state=seed).sort_values(kind="stable").index[::HELD_OUT_ONE_IN]
    unseen = np.isin(owners, held_out)
    grid = [Trial(setting, quality(setting, ~unseen)) for setting in settings]
    # Among equals, change as little as possible.
    best = max(grid, key=lambda trial: (round(trial.quality, 12), -math.dist(trial.setting, in_use))).setting
    before, after = (Trial(setting, quality(setting, unseen)) for setting in (in_use, best))
    adopted = round(after.quality - before.quality, 12) >= 0
    return Search(grid, before, after, len(kinds) - len(held_out), len(held_out), adopted)
