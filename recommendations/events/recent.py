"""What one person did last."""

from dataclasses import dataclass

from django.db.models import F

from recommendations.events.types import stated_types
from socialrec.datasets.event_types import Meaning, event_types, type_named
from socialrec.datasets.models import SESSION_INDEX, Dataset, Event, Item, Person

SHOWN = 10


@dataclass(frozen=True)
class RecentEvent:
    event: Event
    meaning: Meaning
    item: Item | None  # an event may name an item that the catalogue does not have yet


def recent_events(dataset: Dataset, person: Person) -> list[RecentEvent]:
    """The latest first, with what they did in the same sessions while signed out."""
    log = Event.objects.of(dataset).order_by(F("time").desc(nulls_last=True), "-pk")
    events = list(log.filter(user=person.key)[:SHOWN])
    if sessions := {event.session for event in events} - {""}:
        # Worded so that the index on sessions is used, and not that on people, in which every visitor is "".
        visits = log.filter(SESSION_INDEX.condition, session__in=sessions).exclude(user__gt="")
        events += visits[:SHOWN]
        events.sort(key=lambda event: (event.time is not None, event.time, event.pk), reverse=True)
    types = event_types(stated_types(dataset))
    items = {item.key: item for item in Item.objects.of(dataset).filter(key__in=[event.item for event in events])}
    return [RecentEvent(one, type_named(one.type, types).meaning, items.get(one.item)) for one in events[:SHOWN]]
