"""Admin classes that stay quick on tables of many millions of rows."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import unquote
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse

from socialrec.datasets.admin_fields import ReferenceField
from socialrec.datasets.models import Dataset, Row, key_fields
from socialrec.datasets.revisions import sole_writer
from socialrec.datasets.snapshots import snapshot
from socialrec.datasets.tables import tables
from socialrec.datasets.writing import changing
from socialrec.search import matching

COUNTED_ROWS = 10_000
NAMESAKES = 500  # people or items that one search follows: each is a parameter of a query


class CappedPaginator(Paginator):
    @cached_property
    def count(self) -> int:
        return self.object_list.order_by().values("pk")[:COUNTED_ROWS].count()  # type: ignore[attr-defined]


class QuickAdmin(admin.ModelAdmin):
    """For any model. It never counts or sorts a whole table."""

    paginator = CappedPaginator
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    sortable_by = ()
    ordering = ["-pk"]
    list_per_page = 50


class RowForm(ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.references = {name: field for name, field in self.fields.items() if isinstance(field, ReferenceField)}
        if self.instance.pk:
            for name in self.fields.keys() & {"dataset", "key"}:
                self.fields[name].disabled = True
            for name in self.references:
                self.initial[name] = getattr(getattr(self.instance, name), "key", "")

    def clean(self) -> dict[str, Any]:
        super().clean()
        dataset = self.cleaned_data.get("dataset")
        for name, field in self.references.items():
            text = self.cleaned_data.pop(name, "")
            try:
                self.cleaned_data[name] = field.find(dataset, text) if text else None
            except ValidationError as error:
                self.add_error(name, error)
        table = next(table for table in tables().values() if isinstance(self.instance, table.model))
        first, second = (self.cleaned_data.get(name) for name in table.key) if table.links_people else (None, None)
        if first and first == second:
            self.add_error(table.key[1], "Choose two different people.")
        return self.cleaned_data


class RowAdmin(QuickAdmin):
    """For a dataset's tables. Edits go through `changing`.

    In `search_fields`, a reference finds the people or items with exactly that id or with the words in their name, and
    a field of the row's key must match exactly: both use this table's indexes. Any other field is searched by a scan.
    """

    form = RowForm
    list_filter = ["dataset"]
    list_select_related = ()  # a join might lead the planner away from the index
    search_help_text = "An exact id, or part of a name."

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.is_relation and issubclass(db_field.related_model, Row):
            return ReferenceField(db_field.related_model, required=not db_field.blank)
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        return [field.attname for field in key_fields(self.model)]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        references = [field.name for field in self.opts.fields if field.is_relation]
        rows = super().get_queryset(request).prefetch_related(*references)
        for dataset in Dataset.objects.filter(staging=True):
            rows = rows.exclude(dataset=dataset, revision__gt=dataset.revision)
        return rows

    def get_search_results(self, request: HttpRequest, rows: QuerySet[Any], term: str) -> tuple[QuerySet[Any], bool]:
        if not (term := term.strip()):
            return rows, False
        # One query per condition: joined by OR, they would be answered by a scan.
        found: set[int] = set()
        for condition in self._conditions(term):
            found.update(self.model.objects.filter(condition).values_list("pk", flat=True)[: COUNTED_ROWS - len(found)])
        return rows.filter(pk__in=found), False

    def _conditions(self, term: str) -> Iterator[Q]:
        datasets = list(Dataset.objects.values_list("pk", flat=True))
        for field in map(self.opts.get_field, self.search_fields):
            if field.is_relation:
                catalogue = field.related_model.objects.filter(dataset__in=datasets)  # type: ignore[union-attr]
                for named in (catalogue.filter(key=term), matching(catalogue, term, "name")):
                    yield Q(dataset__in=datasets, **{f"{field.name}__in": list(named.only("pk")[:NAMESAKES])})
            elif field in key_fields(self.model):
                yield Q(dataset__in=datasets, **{field.name: term})
            elif field.name == "name":
                yield Q(pk__in=matching(self.model.objects.all(), term, "name").values("pk"))
            else:
                yield Q(**{f"{field.name}__icontains": term})

    def changeform_view(self, request: HttpRequest, object_id: Any = None, *args: Any, **kwargs: Any) -> HttpResponse:
        return self._guarded(super().changeform_view, request, object_id, *args, **kwargs)

    def delete_view(self, request: HttpRequest, object_id: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        return self._guarded(super().delete_view, request, object_id, *args, **kwargs)

    def save_model(self, request: HttpRequest, row: Any, form: Any, change: bool) -> None:
        with changing(row.dataset):
            row.save()

    def delete_model(self, request: HttpRequest, row: Any) -> None:
        with changing(row.dataset):
            row.delete()

    def delete_queryset(self, request: HttpRequest, rows: QuerySet[Any]) -> None:
        for row in rows:
            self.delete_model(request, row)

    def _guarded(
        self, view: Callable[..., HttpResponse], request: HttpRequest, object_id: Any, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        """Django opens a transaction around these views, which on SQLite would hold up the import that we wait for."""
        dataset = self._dataset_to_change(request, object_id)
        with sole_writer(dataset) if dataset else snapshot():
            return view(request, object_id, *args, **kwargs)

    def _dataset_to_change(self, request: HttpRequest, object_id: Any) -> Dataset | None:
        if request.method != "POST":
            return None
        if object_id:
            return getattr(self.get_object(request, unquote(object_id)), "dataset", None)
        chosen = request.POST.get("dataset", "")
        return Dataset.objects.filter(pk=chosen).first() if chosen.isdecimal() else None
