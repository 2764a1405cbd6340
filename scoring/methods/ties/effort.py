"""What each interaction says about a tie, once taste, habit and opportunity are allowed for."""

import numpy as np

from scoring.methods.arithmetic import ratio
from scoring.methods.community import Community
from scoring.methods.fields.placement import Placement
from scoring.methods.ties.interaction import Activity

# Without this floor, the one reply of someone who has given thousands of likes would outweigh hundreds of them.
# Convention
RAREST_SHARE = 0.1


def effort(data: Community, activity: Activity, fields: Placement | None) -> np.ndarray:
    """By row, `count * weight / sqrt((n_type + k) * (n_field + k) * (recipient's posts + 1))`, `k = 1 + S / 10`.

    Of the user's `S` interactions, `n_type` are of this type and `n_field` in this field. A habitual like, in a
    favourite field, on one of a friend's many posts therefore counts least. The tie-strength paper argues for this,
    although its Eq. 8 gives a favourite field more weight. Each person's efforts are scaled to add up to `S`.
    """
    spare = 1 + RAREST_SHARE * activity.pairs.sum(axis=1)[activity.user]
    usual = (activity.alike(activity.type) + spare) * (activity.alike(activity.topics(fields)) + spare)
    worth = activity.count * _stated(data, activity) * _scarcity(data, activity) / np.sqrt(usual)
    scale = ratio(np.bincount(activity.user, activity.count), np.bincount(activity.user, worth))
    return worth * scale[activity.user]


def _scarcity(data: Community, activity: Activity) -> np.ndarray:
    """Someone who posts all day is easy to react to. The mean is 1, which is also the value away from posts."""
    on_post = (data.interactions["post"] != "").to_numpy()[activity.source]
    posts = np.bincount(data.posts["user"], minlength=data.n_users)
    scarcity = 1 / np.sqrt(posts[activity.pairs.indices[activity.pair]] + 1)
    return np.where(on_post, ratio(scarcity * on_post.sum(), scarcity[on_post].sum()), 1)


def _stated(data: Community, activity: Activity) -> np.ndarray:
    """The imported weight, such as a call's length. A missing one is the median, and a negative one counts nothing."""
    weights = data.interactions["weight"].take(activity.source).clip(lower=0)
    return weights.fillna(weights[weights > 0].median()).fillna(1).to_numpy()
