"""What each interaction says about a tie, once taste, habit and opportunity are allowed for."""

import numpy as np

from scoring.methods.arithmetic import ratio
from scoring.methods.community import Community
from scoring.methods.fields.placement import Placement
from scoring.methods.ties.interaction import Activity


def effort(data: Community, activity: Activity, fields: Placement | None) -> np.ndarray:
    """By row, `count * weight / sqrt((n_type + 1) * (n_field + 1) * (posts of the recipient + 1))`.

    `n_type` and `n_field` count the user's interactions of that type and in that field. A habitual like, in a favourite
    field, on one of a friend's many posts therefore counts least. The tie-strength paper argues for this, although its
    Eq. 8 gives a favourite field more weight. Each person's efforts are scaled to add up to their interactions.
    """
    usual = (activity.alike(activity.type) + 1) * (activity.alike(activity.topics(fields)) + 1)
    worth = activity.count * _stated(data, activity) * _scarcity(data, activity) / np.sqrt(usual)
    scale = ratio(np.bincount(activity.user, activity.count), np.bincount(activity.user, worth))
    return worth * scale[activity.user]


def _scarcity(data: Community, activity: Activity) -> np.ndarray:
    """Someone who posts all day is easy to react to. The mean is 1, which is also the value away from posts."""
    on_post = (data.interactions["post"] != "").to_numpy()[activity.kept]
    posts = np.bincount(data.posts["user"], minlength=data.n_users)
    scarcity = 1 / np.sqrt(posts[activity.pairs.indices[activity.pair]] + 1)
    return np.where(on_post, ratio(scarcity * on_post.sum(), scarcity[on_post].sum()), 1)


def _stated(data: Community, activity: Activity) -> np.ndarray:
    """The imported weight, such as a call's length. A missing one is the median, and a negative one counts nothing."""
    weights = data.interactions["weight"][activity.kept].clip(lower=0)
    return weights.fillna(weights[weights > 0].median()).fillna(1).to_numpy()
