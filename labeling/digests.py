"""Ties each vote to the text that it was cast on, so that an edit cannot change what the vote meant."""

from django.db.models import CharField, QuerySet, Value
from django.db.models.functions import MD5, Concat, Substr

from labeling.models import FieldVote
from socialrec.datasets.models import Dataset, Interaction, Post


def current_digests(dataset: Dataset, votes: QuerySet[FieldVote]) -> dict[str, str]:
    """Document id to the digest of its present text, for those documents of `votes` that exist."""
    posts = Post.objects.of(dataset).filter(key__in=votes.values("document"))
    comment_keys = votes.filter(document__startswith="i:").values(key=Substr("document", 3))
    comments = Interaction.objects.of(dataset).filter(key__in=comment_keys).exclude(text="")
    comment_id = Concat(Value("i:"), "key", output_field=CharField())
    return dict([*comments.values_list(comment_id, MD5("text")), *posts.values_list("key", MD5("text"))])
