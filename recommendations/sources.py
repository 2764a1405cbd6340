"""Every list that can be asked for by the name of its source, and the one function that serves them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from rest_framework import exceptions, serializers

from recommendations.api import asked_run
from recommendations.catalogue import shared
from recommendations.items.visits import HISTORY_FIELDS, VISITOR, given_history
from recommendations.listing import Listing
from recommendations.lists import LISTS, ListReader, Page, listing_class
from recommendations.record import Record
from recommendations.records import stranger
from recommendations.serializers import LimitSerializer, PagingSerializer, declared, validated
from scoring.methods.registry import TASKS
from scoring.models import Run
from scoring.runs.current import current_run
from scoring.runs.variants import variant_key
from scoring.serializers import id_field
from socialrec.accounts.policy import Policy
from socialrec.datasets.models import Dataset
from socialrec.datasets.tables import ID_LENGTH


@dataclass(frozen=True)
class Source:
    name: str
    title: str
    task: str
    listing: type[Listing]
    has_methods: bool = True  # else it needs no run

    @property
    def lists_items(self) -> bool:
        return self.task == "items"

    @property
    def table(self) -> str:
        """That of its candidates."""
        return TASKS[self.task].candidates or ""

    @cached_property
    def rules(self) -> serializers.Serializer:
        """What a placement may hold. A request's `category` would replace a stored one, so that is a `filter`."""
        fields = {name: field for name, field in declared(self.listing).items() if name != "category"}
        return type("RulesSerializer", (LimitSerializer,), fields)(partial=True)

    def rules_among(self, rules: Mapping[str, Any]) -> dict[str, Any]:
        """Those of another source's that this one has too."""
        return {name: value for name, value in rules.items() if name in self.rules.fields}

    @cached_property
    def query(self) -> serializers.Serializer:
        """What a request may hold. Validation keeps no state."""
        user = serializers.CharField(
            max_length=ID_LENGTH, trim_whitespace=False, required=not self.lists_items, help_text="Who will see it."
        )
        subject = {"items": HISTORY_FIELDS, "similar": {"item": id_field()}}.get(self.name, {})
        fields = {"user": user, **subject, **declared(self.listing)}
        return type(f"{self.name.title()}SourceSerializer", (PagingSerializer,), fields)()


SOURCES = {
    source.name: source
    for source in (
        Source("items", "Recommended items", "items", listing_class("items")),
        Source("similar", "Similar items", "items", shared.SimilarListing),
        Source("trending", "Trending items", "items", shared.TrendingListing, has_methods=False),
        Source("popular", "The most popular items", "items", shared.PopularListing, has_methods=False),
        Source("newest", "The newest items", "items", shared.NewestListing, has_methods=False),
        *(
            Source(name, TASKS[task].title, task, listing_class(task))
            for task, (name, _) in LISTS.items()
            if task != "items"
        ),
    )
}


class Served(NamedTuple):
    page: Page
    run: Run | None


def serve(policy: Policy, source: str, method: str | Run | None, rules: Mapping[str, Any], given: Any) -> Served:
    """One page of a list. It raises DRF's exceptions.

    `method` is a name, a run, or None for the default. `rules` have passed `Source.rules`; one that names an attribute
    which no item has any longer finds no value. `given` is the request's query string, or a dictionary like it. It says
    whom the list is for. Its repeatable parameters add to the rules, and the others replace them.
    """
    dataset, kind = policy.dataset, SOURCES[source]
    asked = validated(kind.query, given)
    kind.listing.check(dataset, asked)
    limit = asked["limit"] if given.get("limit") else rules.get("limit", asked["limit"])
    filters = added(kind.listing.parameters_in(rules), kind.listing.parameters_in(asked))
    if "item" in asked:
        filters["item"] = asked["item"]
    if source == "items" and ("user" not in asked or asked.keys() & HISTORY_FIELDS.keys()):
        filters |= given_history(dataset, asked.get("items", ()), asked.get("session", ""))
    run = _run(dataset, kind, method, asked)
    reader = ListReader(dataset, run, filters, kind.listing, policy.role, asked.get("cursor"), kind.task)
    page = reader.page(_viewer(reader, kind, asked.get("user")), limit, asked["offset"])
    return Served(page, run if kind.has_methods else None)


def added(rules: Mapping[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    """Repeatable rules add up, and the others replace."""
    joined = dict(rules)
    for name, value in more.items():
        joined[name] = [*rules.get(name, ()), *value] if isinstance(value, list) else value
    return joined


def run_with(dataset: Dataset, source: str, method: str, params: Mapping[str, Any]) -> Run | None:
    """The method's run with these parameters or, until that is made, with the dataset's."""
    task = SOURCES[source].task
    own = current_run(dataset, task, method, variant_key(params)) if params else None
    return own or current_run(dataset, task, method)


def _run(dataset: Dataset, source: Source, method: str | Run | None, asked: Mapping[str, Any]) -> Run:
    if not source.has_methods:
        # A run, if there is one, knows how categories are written. An unsaved one has no lists.
        return current_run(dataset, source.task) or Run(dataset=dataset, task=source.task, revision=0)
    if isinstance(method, Run) and asked.get("run", method.pk) == method.pk:
        return method
    name = method.method if isinstance(method, Run) else method
    return asked_run(dataset, source.task, {**asked, "method": name or None})


def _viewer(reader: ListReader, source: Source, user: str | None) -> Record:
    """A site may show a list to someone of whom it has said nothing yet."""
    if user is None:
        return VISITOR
    if found := reader.find([user]).get(user):
        return found
    if not source.listing.serves_strangers:
        raise exceptions.NotFound(f"{reader.dataset.name} has no person with this id.")
    return stranger(user)
