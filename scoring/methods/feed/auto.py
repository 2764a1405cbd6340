"""The default feed. A logistic regression tells the post that a reader chose from others that were on offer."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from scoring.methods.base import Context, Params
from scoring.methods.community import Community
from scoring.methods.feed.base import Feed
from scoring.methods.feed.blend import FIXED_WEIGHTS
from scoring.methods.feed.posts import Posts, reactions
from scoring.methods.feed.replay import first_reactions, replay
from scoring.methods.feed.signals import Signals
from scoring.methods.models.logistic import fit_logistic
from scoring.methods.stored_names import stored
from scoring.methods.threads import SIDE_BY_SIDE

MOST_VISITS = 2000  # to learn from. Bound
MOST_POSTS_READ = 200_000_000  # a visit may look over all the posts, so with many there are fewer visits. Bound
FEWEST_VISITS = 30  # Convention
RIVALS = 30  # posts passed over, sampled for each visit. Bound
PRIOR_DEVIATION = 1  # of each weight from its fixed value, in log-odds. Convention


@stored("feed.auto")
@dataclass(frozen=True)
class Auto(Feed):
    """The regression is on the differences of two posts' features: Rendle et al. 2009, "BPR", with a linear score."""

    @classmethod
    def fit(cls, data: Community, params: Params, context: Context) -> Self:
        posts, rows = Posts.of(data, context.part(0, 0.2)), reactions(data, context.now)
        context.progress(0.2, "Finding each reader's interests")
        with ThreadPoolExecutor(1) as aside:
            signals = aside.submit(Signals.of, data, posts, rows, context)
            if len(data.interactions) > SIDE_BY_SIDE:
                signals.result()
            differences = _differences(data, posts, rows, context.part(0.5, 1))
        fixed = cls(signals.result(), FIXED_WEIGHTS)
        if len(differences) < FEWEST_VISITS:
            needed = f"Learning it takes about {2 * FEWEST_VISITS} interactions that have a time and name a post."
            return replace(fixed, note=f"The blend is the fixed one. {needed}")
        weights = _learn(np.concatenate(differences))
        note = f"The blend was learned from {len(differences):,} interactions with posts."
        return replace(fixed, weights=dict(zip(FIXED_WEIGHTS, weights.tolist(), strict=True)), note=note)


def _differences(data: Community, posts: Posts, rows: pd.DataFrame, context: Context) -> list[np.ndarray]:
    """For each visit, the chosen post's features less those of some rivals."""
    random, chosen = np.random.default_rng(context.seed), first_reactions(posts, rows)
    # The earliest readers had no past to go by, and the latest are most like those to come.
    most = min(MOST_VISITS, MOST_POSTS_READ // max(1, len(posts)))
    chosen = chosen[max(len(chosen) // 5, len(chosen) - most) :]
    differences = []
    for visit in replay(data, posts, rows, chosen, context):
        features = np.column_stack([visit.features[name] for name in FIXED_WEIGHTS])
        is_chosen = visit.posts == visit.post
        if is_chosen.any() and not is_chosen.all():
            differences.append(features[is_chosen] - random.choice(features[~is_chosen], RIVALS))
    return differences


def _learn(differences: np.ndarray) -> np.ndarray:
    """A feature whose weight comes out negative is dropped: no post may lose by being close, fresh or of interest."""
    fixed = np.array(list(FIXED_WEIGHTS.values()))
    # A visit's pairs share its chosen post, so together they are one piece of evidence.
    deviation = PRIOR_DEVIATION / np.sqrt(RIVALS)
    weights, kept = np.zeros(len(fixed)), np.ones(len(fixed), bool)
    while kept.any():
        weights[kept] = fit_logistic([differences[:, kept]], np.ones(len(differences)), deviation, fixed[kept])
        if weights.min() >= 0:
            break
        kept[weights.argmin()] = False
        weights[~kept] = 0
    return weights
