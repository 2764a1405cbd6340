"""The lock that puts this package's writers in order, its settings, and its queries for many rows."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.db import connection, models, transaction

from recommendations.experiments.models import Tracking
from scoring.sql import select
from socialrec.datasets.models import Dataset
from socialrec.datasets.saved_settings import SettingsPart, Values
from socialrec.datasets.slicing import slices
from socialrec.datasets.tables import tables

SETTINGS = ["keep_days", "credit_hours"]
ROWS_PER_INSERT = 500


def lock(dataset: int) -> Tracking | None:
    """Until the caller's transaction ends. None if the dataset has never had a placement, or is being deleted.

    It is not the dataset's own lock or row, so nothing here waits for an import.
    """
    return Tracking.objects.select_for_update().filter(dataset=dataset).first()


@contextmanager
def locked(dataset: Dataset) -> Iterator[Tracking]:
    with transaction.atomic():
        yield Tracking.objects.select_for_update().get_or_create(dataset=dataset)[0]


def tracking_of(dataset: Dataset) -> Tracking:
    return Tracking.objects.filter(dataset=dataset).first() or Tracking(dataset=dataset)


def save_settings(dataset: Dataset, values: Values) -> None:
    with locked(dataset):
        Tracking.objects.filter(dataset=dataset).update(**values)


def having(rows: "models.QuerySet[Any, Any]", column: str, values: Iterable[Any]) -> Iterator[Any]:
    """The rows with any of these values, however many. An empty value matches nothing."""
    for some in slices(set(filter(None, values))):
        yield from rows.filter(**{f"{column}__in": some})


def of_actors(rows: "models.QuerySet[Any, Any]", users: Iterable[str], sessions: Iterable[str]) -> Iterator[Any]:
    """The rows of these people, and the signed-out rows of these sessions."""
    yield from having(rows, "user", users)
    # In the query, `user = ''` might make the database walk every signed-out row.
    yield from (row for row in having(rows, "session", sessions) if not row.user)


def keys_of(dataset: int, table: str, ids: Collection[str]) -> dict[str, int]:
    """The primary keys of the people, items or posts that exist, by id."""
    sql = f"SELECT key, id FROM {tables()[table].model._meta.db_table} WHERE dataset_id = {dataset:d} AND key"
    if connection.vendor == "postgresql":  # whose driver takes longer over each parameter than the search does
        return dict(select(f"{sql} = ANY(%s)", list(ids)))
    return {key: pk for some in slices(ids) for key, pk in select(f"{sql} IN ({','.join(['%s'] * len(some))})", *some)}


def insert(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]], ending: str = "") -> None:
    """For tuples, and for upserts, whose clause is the `ending`.

    `bulk.insert_frame` and `bulk_create` cannot add to a row that exists, and take several times as long over the
    few rows that a web process writes each second.
    """
    names = ", ".join(f'"{name}"' for name in columns)
    one = f"({','.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql" and not ending:
            with (
                connection.wrap_database_errors,
                cursor.copy(f"COPY {model._meta.db_table} ({names}) FROM STDIN") as copy,
            ):
                for row in rows:
                    copy.write_row(row)
            return
        for some in slices(rows, ROWS_PER_INSERT):
            sql = f"INSERT INTO {model._meta.db_table} ({names}) VALUES {','.join([one] * len(some))} {ending}"
            cursor.execute(sql, [cell for row in some for cell in row])


def _read(dataset: Dataset) -> Values:
    tracking = tracking_of(dataset)
    return {name: getattr(tracking, name) for name in SETTINGS}


def _clean(saved: Values) -> Values:
    cleaned = {}
    for name, value in saved.items():
        if name not in SETTINGS:
            raise ValidationError(f"There is no setting {name}.")
        try:
            cleaned[name] = Tracking._meta.get_field(name).clean(value, None)  # type: ignore[union-attr]
        except ValidationError as error:
            raise ValidationError(f"{name}: {' '.join(error.messages)}") from error
    return cleaned


# `settings.EXTRA_SETTINGS` names it.
TRACKING = SettingsPart("tracking", _read, _clean, save_settings)
