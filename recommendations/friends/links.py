"""Who is whose friend now, which may differ from the last run."""

from collections.abc import Iterable

from recommendations import records
from socialrec.datasets.models import Dataset

LINKS = (
    ("datasets_friendship", "user_id", "friend_id"),
    ("datasets_friendship", "friend_id", "user_id"),
    ("datasets_follow", "user_id", "friend_id"),
)
CONTACTS = (("datasets_interaction", "user_id", "to_user_id"), ("datasets_interaction", "to_user_id", "user_id"))


def friends_now(dataset: Dataset, people: Iterable[int]) -> dict[int, set[int]]:
    """Each person's friendships and follows or, in a dataset with none, the people they interact with either way."""
    has_links = dataset.counts.get("friendships") or dataset.counts.get("follows")
    found = records.pairs(dataset, people, *(LINKS if has_links else CONTACTS))
    return {person: friends - {person} for person, friends in found.items()}
