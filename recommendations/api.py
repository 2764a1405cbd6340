"""The endpoints of the three lists, for one person and for many."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import Any
from urllib.parse import quote, urlencode

from django.http import HttpResponse, QueryDict
from django.utils.encoding import iri_to_uri
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions
from rest_framework.request import Request

from recommendations.cursors import Cursor
from recommendations.lists import LISTS, ListReader, Page, listing_class, stand_in_run
from recommendations.record import Record
from recommendations.records import named_by_events, stranger
from recommendations.serializers import MOST_ROWS, ListSerializers, list_answer, validated, validated_body
from scoring.api import run_or_404
from scoring.models import Run
from scoring.serializers import summarise
from socialrec.accounts.access import DatasetApi, Role
from socialrec.api.errors import Conflict
from socialrec.api.json import json_response
from socialrec.datasets.models import Dataset

SHAPES = {task: ListSerializers(task) for task in LISTS}
QUERIES_KEPT = 64  # A site asks for everyone's list in the same few ways. Bound


def list_views(task: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    name, shapes = LISTS[task][0], SHAPES[task]
    # Validation keeps no state, and making a serializer for each request would cost as much as the reading.
    query, batch_request = shapes.query(), shapes.batch_request()
    is_strict = listing_class(task).refuses_unknown_parameters

    @lru_cache(maxsize=QUERIES_KEPT)
    def parameters(query_string: str) -> Mapping[str, Any]:
        return MappingProxyType(validated(query, _parsed(query_string), is_strict))  # requests share it

    class OnePerson(DatasetApi):
        @extend_schema(summary=f"A person's ranked {name}", parameters=[shapes.query], responses=shapes.page)
        def get(self, request: Request, dataset: str, person: str) -> HttpResponse:
            asked = parameters(request.META.get("QUERY_STRING", ""))
            reader = _reader(self, task, asked)
            found = _people(reader, [person], asked).get(person)
            if found is None:
                raise exceptions.NotFound(f"{self.dataset.name} has no person with this id.")
            page = reader.page(found, asked["limit"], asked["offset"])
            run = summarise(reader.run, self.dataset)
            return json_response(page_answer(request, reader.run, page) | {"run": run})

    class ManyPeople(DatasetApi):
        write_role = Role.READER

        @extend_schema(summary=f"Ranked {name} for many people", request=shapes.batch_request, responses=shapes.batch)
        def post(self, request: Request, dataset: str) -> HttpResponse:
            asked = validated_body(batch_request, request, is_strict)
            if len(asked["users"]) * asked["limit"] > MOST_ROWS:
                raise exceptions.ValidationError({"limit": f"People times limit may be {MOST_ROWS:,} at most."})
            reader = _reader(self, task, asked)
            found = _people(reader, asked["users"], asked)
            pages = dict(zip(found, reader.pages(list(found.values()), asked["limit"]), strict=True))
            return json_response(
                {
                    "results": [
                        {"user": one, **list_answer(pages[one].rows)} for one in asked["users"] if one in pages
                    ],
                    "unknown": [one for one in asked["users"] if one not in pages],
                    "run": summarise(reader.run, self.dataset),
                }
            )

    return OnePerson.as_view(), ManyPeople.as_view()


def asked_run(dataset: Dataset, task: str, asked: Mapping[str, Any]) -> Run:
    """The current run, or the one that an earlier page was read from."""
    current = stand_in_run(dataset, task, asked.get("method")) or run_or_404(dataset, task, asked.get("method"))
    if asked.get("run", current.pk) == current.pk:
        return current
    published = Run.objects.filter(dataset=dataset, published_at__isnull=False)
    if earlier := published.filter(pk=asked["run"], task__in=[task, listing_class(task).stand_in]).first():
        return earlier
    raise Conflict("That run has been replaced. Start again from the first page.")


def filters_in(dataset: Dataset, task: str, asked: Mapping[str, Any]) -> dict[str, Any]:
    listing = listing_class(task)
    listing.check(dataset, asked)
    return listing.parameters_in(asked)


def _reader(view: DatasetApi, task: str, asked: Mapping[str, Any]) -> ListReader:
    run, filters = asked_run(view.dataset, task, asked), filters_in(view.dataset, task, asked)
    return ListReader(view.dataset, run, filters, role=view.role, after=asked.get("cursor"), task=task)


def _people(reader: ListReader, ids: list[str], asked: Mapping[str, Any]) -> dict[str, Record]:
    dataset, found = reader.dataset, reader.find(ids)
    unknown = [one for one in ids if one not in found]
    if unknown and not asked.get("allow_unknown"):
        unknown = list(named_by_events(dataset, unknown)) if reader.run.task == "items" else []
    return {one: stranger(one, number) for number, one in enumerate(unknown)} | found


def page_answer(request: Request, run: Run | None, page: Page) -> dict[str, Any]:
    following = _next_page(request, run, page.cursor) if page.has_more and page.cursor else None
    return list_answer(page.rows) | {"next": following} | ({"why_empty": page.why_empty} if page.why_empty else {})


def _next_page(request: Request, run: Run | None, cursor: Cursor) -> str | None:
    if not cursor.is_within_reach:
        return None
    http = request._request  # DRF hands each of its attributes over by way of an exception
    path = http.path
    # The server has decoded the id, so it is encoded again whole: a client would resolve the dots of `a/../b`.
    for argument, table in (("person", "users"), ("item", "items")):
        if key := http.resolver_match.kwargs.get(argument):  # type: ignore[union-attr]
            path = path.replace(f"/{table}/{key}/", f"/{table}/{quote(key, safe='')}/", 1)
    own = f"cursor={cursor.encode()}" + (f"&run={run.pk}" if run else "")
    replaced = ("offset", "cursor", "run") if run else ("offset", "cursor")
    kept = _without(http.META.get("QUERY_STRING", ""), replaced)
    query = f"{kept}&{own}" if kept else own
    # The root is the same for all, so Django has it parsed already.
    return f"{http.build_absolute_uri('/')}{iri_to_uri(path.removeprefix('/'))}?{query}"


@lru_cache(maxsize=QUERIES_KEPT)
def _without(query_string: str, names: tuple[str, ...]) -> str:
    return urlencode({name: values for name, values in _parsed(query_string).lists() if name not in names}, doseq=True)


def _parsed(query_string: str) -> QueryDict:
    return QueryDict(query_string.encode("iso-8859-1"))  # WSGI hands bytes over in this encoding
