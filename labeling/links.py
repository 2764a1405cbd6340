"""The addresses that managers hand out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from labeling.models import Campaign, ScoreLink
from socialrec.datasets.models import Dataset, Person

USUAL_DAYS, MOST_DAYS = 14, 365
MOST_LINKS_AT_ONCE = 500


@dataclass(frozen=True)
class Address:
    url: str

    @property
    def qr_code(self) -> str:
        import segno

        return segno.make_qr(self.url).svg_data_uri(scale=5, light="white")

    @property
    def local_only(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return ip_address(host).is_loopback or ip_address(host).is_unspecified
        except ValueError:
            return host.rpartition(".")[2] == "localhost"


def address_of(request: HttpRequest, path: str) -> Address:
    return Address(request.build_absolute_uri(path))


def invite_address(request: HttpRequest, campaign: Campaign) -> Address:
    return address_of(request, reverse("join", args=[campaign.invite]))


def score_address(request: HttpRequest, link: ScoreLink) -> Address:
    return address_of(request, reverse("score-friends", args=[link.token]))


def find_people(dataset: Dataset, wanted: Sequence[str]) -> list[Person]:
    """By id or, failing that, by a name that only one person has. Raises `ValidationError` for the others."""
    if len(wanted) > MOST_LINKS_AT_ONCE:
        raise ValidationError(f"Make at most {MOST_LINKS_AT_ONCE} links at a time.")
    people = Person.objects.of(dataset)
    found = defaultdict(list, {person.key: [person] for person in people.filter(key__in=wanted)})
    for person in people.filter(name__in=set(wanted) - set(found)):
        found[person.name].append(person)
    if faults := [fault for text in wanted if (fault := _fault(text, found[text]))]:
        raise ValidationError(faults[:20])
    return list(dict.fromkeys(found[text][0] for text in wanted))


@transaction.atomic
def issue_links(dataset: Dataset, people: Sequence[Person], days: int) -> list[ScoreLink]:
    """A new link for each person. Their earlier links stop working."""
    ScoreLink.objects.filter(person__in=people).update(revoked=True)
    expires = timezone.now() + timedelta(days=days)
    return ScoreLink.objects.bulk_create(ScoreLink(dataset=dataset, person=who, expires=expires) for who in people)


def _fault(text: str, people: list[Person]) -> str:
    if not people:
        return f"Nobody has the id or name “{text}”."
    if len(people) > 1:
        return f"Several people are called “{text}”. Give an id, such as {people[0].key} or {people[1].key}."
    return "" if people[0].active else f"“{text}” is inactive."
