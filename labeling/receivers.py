"""What happens to labels when the rest of a dataset changes."""

from itertools import islice
from typing import Any

from django.dispatch import receiver

from labeling.campaigns import drop_entries
from labeling.digests import stamp_votes
from labeling.models import Campaign, FieldVote
from socialrec.datasets.documents import IDS_PER_QUERY
from socialrec.datasets.erasing import person_erased
from socialrec.datasets.models import Dataset
from socialrec.datasets.revisions import dataset_changed


@receiver(dataset_changed)
def stamp_imported_votes(dataset: Dataset, kinds: set[str], **kwargs: Any) -> None:
    if kinds & {"field_votes", "posts", "interactions"}:
        stamp_votes(dataset)


@receiver(person_erased)
def erase_labels(dataset: Dataset, documents: list[str], **kwargs: Any) -> None:
    """The votes on their documents. Scores and links go by their foreign keys.

    Votes signed with their id stay: a voter's name is not a person's id, even where the two read the same.
    """
    votes = FieldVote.objects.filter(dataset=dataset)
    remaining = iter(documents)
    while some := list(islice(remaining, IDS_PER_QUERY)):
        votes.filter(document__in=some).delete()
        for campaign in Campaign.objects.filter(dataset=dataset).select_for_update(no_key=True):
            drop_entries(campaign, campaign.entries.filter(document__in=some))
