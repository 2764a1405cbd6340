"""The lists that are the same for everyone: similar, trending, popular and newest. A viewer only narrows them."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from time import time
from typing import TYPE_CHECKING, Any

import numpy as np
from django.utils.functional import cached_property
from rest_framework import exceptions, serializers

from recommendations import records
from recommendations.available import available_among
from recommendations.catalogue import charts
from recommendations.catalogue.activity import DeedReader, Deeds, activity
from recommendations.catalogue.arrays import descending
from recommendations.catalogue.attributes import Attribute
from recommendations.catalogue.charts import Chart, Span
from recommendations.catalogue.index import attributes_of, item_index
from recommendations.catalogue.listing import RuledListing
from recommendations.catalogue.rules import RULE_FIELDS, attribute_named, unknown_attribute
from recommendations.catalogue.settings import stated
from recommendations.reasons import Names, Reason, counted, reason
from recommendations.record import Record
from scoring.runs.current import fitted
from scoring.runs.packing import Entry
from scoring.scales import scale_of
from socialrec.datasets.models import Dataset

if TYPE_CHECKING:
    from recommendations.items.live import LiveLists

WINDOW = 7  # days. Convention
MOST_CHARTS = 16  # kept by a process for one dataset. Bound
MOST_FRIENDS = 500  # whose histories one request reads. Bound
# Where buyers are not named: with fewer friends than this, a listed item would tell too much of each. Convention
SMALLEST_CIRCLE = 6
ARRIVAL_DATES = ("added", "added_at", "published", "published_at", "released", "release_date", "created", "created_at")


class Days(serializers.FloatField):
    def __init__(self, help_text: str) -> None:
        super().__init__(min_value=0.01, max_value=36_500, required=False, help_text=help_text)

    def to_internal_value(self, data: Any) -> float:
        if np.isnan(days := super().to_internal_value(data)):
            self.fail("invalid")
        return days


class SharedListing(RuledListing):
    serves_strangers = True
    leaves_out_history = True

    def prepare(self, people: list[Record]) -> Mapping[int, set[int]]:
        super().prepare(people)
        self._viewers = [person for person in people if person.id and self.leaves_out_history]
        if not self._viewers:
            return {}
        now = self._histories(self.dataset, 0)
        self._at_first_page = self._histories(self.as_of, self.last_event) if self.last_event else now
        self.last_event = self.last_event or self._last_event(now)
        return {person.pk: now.left_out(person) for person in self._viewers}

    def ranked(self, person: Record, stored: Iterator[Entry]) -> Iterator[Entry]:
        left_out = self.left_out(person)
        return (entry for entry in self.best(person) if entry.candidate not in left_out)

    @abstractmethod
    def best(self, person: Record) -> Iterator[Entry]: ...

    def left_out(self, person: Record) -> set[int]:
        return self._at_first_page.left_out(person) if person in self._viewers else set()

    def _last_event(self, histories: "LiveLists") -> int:
        return histories.last_event

    def _histories(self, as_of: Dataset, until: int) -> "LiveLists":
        from recommendations.items.live import LiveLists  # brings scipy

        scale, filters = scale_of(self.dataset), {"repeats": self.filters.get("repeats")}
        return LiveLists(self.dataset, as_of, self.run, scale, filters, self._viewers, None, until)


class SimilarListing(SharedListing):
    """`filters["item"]` is the id of the item."""

    def prepare(self, people: list[Record]) -> Mapping[int, set[int]]:
        items = records.Records("items")
        items.load(records.find_items(self.dataset, [self.filters["item"]]).values())
        if not (item := next(iter(items.values()), None)):
            raise exceptions.NotFound(f"{self.dataset.name} has no item with this id.")
        self._item = item
        fitted(self.run)  # while it is made again, the answer is an error and not an empty list
        return super().prepare(people)

    def best(self, person: Record) -> Iterator[Entry]:
        from recommendations.items.similar import similar_entries  # brings scipy

        return similar_entries(self.dataset, self.run, self._item.pk, self.wanted)

    def left_out(self, person: Record) -> set[int]:
        return super().left_out(person) | {self._item.pk}

    def explain(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        named = [self._item] if self._item.available else []
        name = self._item.name if named else "this item"
        texts = {
            "by_people": ("chosen_together", f"People who chose {name} also chose this."),
            "by_description": ("described_alike", f"Described like {name}."),
        }
        found = [reason(*texts[basis], items=named) for basis in texts if entry.evidence.get(basis)]
        return found or [reason("similar_item", f"Resembles {name}.", items=named)]

    def why_empty(self, person: Record) -> str:
        return "No item that may be listed shares people or a description with this one."


class ChartListing(SharedListing):
    @abstractmethod
    def chart(self, deeds: Deeds, span: Span, counts_visitors: bool) -> Chart: ...

    def best(self, person: Record) -> Iterator[Entry]:
        counts_visitors = stated(self.dataset).counts_visitors
        with activity(self.dataset, self.last_event) as log:
            self.last_event = self.last_event or max(log.last["events"], 1)
            span = Span(self.last_event, min(self.as_of.revision, log.revision)).ending_at_latest(log.deeds)
            key = type(self), self.filters.get("window"), span, counts_visitors
            if key not in log.charts:
                if len(log.charts) >= MOST_CHARTS:
                    log.charts.clear()
                log.charts[key] = self.chart(log.deeds, span, counts_visitors)
            return self._entries(log.charts[key])

    def _last_event(self, histories: "LiveLists") -> int:
        """`best` sets it, for the whole log."""
        return 0

    def _entries(self, chart: Chart) -> Iterator[Entry]:
        rows = np.flatnonzero(self.wanted(chart.item)) if self.wanted else np.arange(len(chart.item))
        for place in descending(chart.score[rows]):
            item, score, people, before = (column[rows[place]] for column in chart)
            yield Entry(int(item), float(score), {"people": int(people), "before": int(before)})

    def _period(self, days: float) -> str:
        return "the last day" if days == 1 else f"the last {days:g} days"


class TrendingListing(ChartListing):
    # Or comparing the list for someone with that for nobody would tell what they have bought.
    leaves_out_history = False
    flag_names = {"friends": "Among the friends of `user`."}
    query_fields = RULE_FIELDS | {"window": Days(f"Days back from the latest event. By default, {WINDOW}.")}

    def prepare(self, people: list[Record]) -> Mapping[int, set[int]]:
        if self.filters.get("friends") and not all(person.id for person in people):
            raise exceptions.ValidationError({"user": ["Give the person whose friends are meant."]}, "required")
        return super().prepare(people)

    def chart(self, deeds: Deeds, span: Span, counts_visitors: bool) -> Chart:
        return charts.trending(deeds, span, self._window, counts_visitors)

    def best(self, person: Record) -> Iterator[Entry]:
        return self._among_friends(person) if self.filters.get("friends") else super().best(person)

    def explain(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        period = self._period(self._window)
        if self.filters.get("friends"):
            return [reason("trending_with_friends", f"Rising among friends in {period}.")]
        people, before = entry.evidence["people"], entry.evidence["before"]
        return [reason("trending", f"Rising: {people:,} people in {period}, up from {before:,}.")]

    def why_empty(self, person: Record) -> str:
        who = "friends" if self.filters.get("friends") else "people"
        who = who if who == "friends" or stated(self.dataset).counts_visitors else "signed-in people"
        return f"No item that may be listed is rising among enough {who} in {self._period(self._window)}."

    @property
    def _window(self) -> float:
        return self.filters.get("window", WINDOW)

    def _among_friends(self, person: Record) -> Iterator[Entry]:
        """Scores are places and reasons give no count, since a count that changes tells what one friend just did."""
        linked = (
            records.friends(self.as_of, [person.pk])[person.pk] - records.blocked(self.dataset, [person.pk])[person.pk]
        )
        circle = [friend.pk for _, friend in available_among("users", sorted(linked)[:MOST_FRIENDS])]
        names_buyers = self.policy.may_name(explicit=False)
        if len(circle) < (charts.LEAST_RISE if names_buyers else SMALLEST_CIRCLE):
            return
        deeds = DeedReader(self.dataset).of_people(circle)
        with activity(self.dataset, self.last_event) as log:
            self.last_event = self.last_event or max(log.last["events"], int(deeds.mark.max(initial=1)))
            span = Span(self.last_event, self.as_of.revision)
            span = max(span.ending_at_latest(log.deeds), span.ending_at_latest(deeds))
        fewest = charts.LEAST_RISE if names_buyers else charts.FEWEST_PEOPLE
        for place, entry in enumerate(self._entries(charts.trending(deeds, span, self._window, False, fewest)), 1):
            yield Entry(entry.candidate, 1 / place, {})


class PopularListing(ChartListing):
    query_fields = RULE_FIELDS | {"window": Days("Days back from the latest event. By default, all time.")}

    def chart(self, deeds: Deeds, span: Span, counts_visitors: bool) -> Chart:
        return charts.popular(deeds, span, self.filters.get("window"), counts_visitors)

    def explain(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        people, window = entry.evidence["people"], self.filters.get("window")
        who = counted(people, "person", "people") if people else "signed-out visitors"
        return [reason("popular", f"Popular with {who}{f' in {self._period(window)}' if window else ''}.")]

    def why_empty(self, person: Record) -> str:
        return "Nobody has taken up an item that may be listed."


class NewestListing(SharedListing):
    query_fields = RULE_FIELDS | {
        "by": serializers.CharField(
            required=False, help_text="A date attribute. By default one such as `added`, else the order of arrival."
        )
    }

    @classmethod
    def check(cls, dataset: Dataset, asked: Mapping[str, Any]) -> None:
        super().check(dataset, asked)
        if name := attribute_named(asked.get("by", "")):
            if name not in (attributes := attributes_of(dataset)):
                raise unknown_attribute("by", name, attributes)
            if attributes[name].type != "date":
                raise exceptions.ValidationError({"by": [f"{name} does not hold dates."]})

    def best(self, person: Record) -> Iterator[Entry]:
        """An item whose date is still to come waits for it. Those with no date follow, the last to arrive first."""
        by = self._date
        with item_index(self.dataset) as index:
            is_listed = index.is_listable.values & (index.revision.values <= self.as_of.revision)
            seconds = index.postings(by).by_slot() if by else np.full(len(is_listed), np.nan)
            keys = index.key.values
        slots = np.flatnonzero(is_listed & ~(seconds > time()))
        slots = slots[self.wanted.at(slots)] if self.wanted else slots
        is_dated = ~np.isnan(seconds[slots])
        dated = slots[is_dated]
        for place in descending(seconds[dated]):
            yield Entry(
                int(keys[dated[place]]), float(seconds[dated[place]] / 86_400), {"seconds": seconds[dated[place]]}
            )
        for slot in slots[~is_dated][::-1]:
            yield Entry(int(keys[slot]), 0.0, {})

    def explain(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]:
        if entry.evidence:
            day = np.datetime64(int(entry.evidence["seconds"]), "s").astype("datetime64[D]")
            return [reason("newest", f"Dated {day}.")]
        return [reason("newest", "In the order of arrival, latest first.")]

    def why_empty(self, person: Record) -> str:
        return "No item may be listed."

    @cached_property
    def _date(self) -> Attribute | None:
        names = [attribute_named(self.filters["by"])] if "by" in self.filters else ARRIVAL_DATES
        return next((one for name in names if (one := self.attributes.get(name)) and one.type == "date"), None)
