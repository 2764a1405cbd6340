"""An import from beginning to end."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd
from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import Max

from socialrec.datasets.events import RETRY_SECONDS, unknown_type_notes
from socialrec.datasets.importing.batches import Batch
from socialrec.datasets.importing.changes import TableChanges
from socialrec.datasets.importing.erased import ErasedFilter
from socialrec.datasets.importing.repeats import after_earlier_repeats
from socialrec.datasets.importing.replacing import plan_removals
from socialrec.datasets.importing.report import Report
from socialrec.datasets.importing.spool import Spool
from socialrec.datasets.importing.staging import Registry, Stage
from socialrec.datasets.importing.validation import Checked, Validation
from socialrec.datasets.limits import ROWS_PER_REQUEST
from socialrec.datasets.locks import DatasetBusy
from socialrec.datasets.models import Dataset, Event, Item, Person, Row
from socialrec.datasets.revisions import overtaken_events, raise_revision, sole_writer, sweep
from socialrec.datasets.tables import Table, tables

CATALOGUES: dict[type[Row], str] = {Person: "users", Item: "items"}


@dataclass
class Import:
    dataset: Dataset
    replace: bool = False
    dry_run: bool = False
    # Kinds that are replaced whatever `replace` says. A person or item that a mirror lacks also leaves the lists.
    mirrored: Collection[str] = ()
    # Takes the bad rows of a batch, which are then skipped. Without it, any bad row refuses the whole import.
    set_aside: Callable[[Batch, Checked], None] | None = None
    # Told the share of the rows written. An import that reports progress also waits its turn, however long.
    progress: Callable[[float, str], None] | None = None
    # With no more rows than a request may have, other writes queue behind it. Behind other jobs they are refused.
    is_routine: bool = False
    # Told the revision that the dataset will have, in a dry run too, while a failure can still stop the import.
    before_publishing: Callable[[int], None] | None = None
    publishing: Callable[[], AbstractContextManager[Any]] = transaction.atomic
    report: Report = field(default_factory=Report)
    rating_counts: list[pd.Series] = field(default_factory=list)  # for each batch, its rows with each rating
    dropped: dict[str, int] = field(default_factory=dict)  # by kind, the rows removed or left as bare ids
    _erased: ErasedFilter = field(init=False)
    _total_rows: int = 0
    _listed: set[str] = field(default_factory=set)  # the kinds that the input is about
    _event_types: set[str] = field(default_factory=set)
    _last_event: int = 0  # the highest primary key of an event when the import began

    def run(self, batches: Iterable[Batch]) -> Report:
        self.report.dry_run = self.dry_run
        self._erased = ErasedFilter(self.dataset)
        self._erased.catch_up()
        if self.replace or "events" in self.mirrored:
            self._last_event = Event.objects.aggregate(last=Max("pk", default=0))["last"]
        rows = self._validate(batches)
        with self._turn(rows):
            try:
                self._write(rows)
            except Exception:
                with suppress(DatabaseError):  # then the next writer sweeps
                    self.dataset.refresh_from_db()
                    if self.dataset.staging:
                        sweep(self.dataset)
                raise
        self.report.notes += self._erased.notes()
        self.report.notes += unknown_type_notes(self.dataset, self._event_types)
        return self.report

    def _turn(self, rows: dict[str, Spool]) -> ExitStack:
        waiting = self.progress and partial(self.progress, 0, "Waiting for another import to finish")
        size = sum(spool.rows for spool in rows.values())
        size += sum(self.dataset.counts.get(kind, 0) for kind in self.mirrored)
        is_small_write = self.is_routine and size <= ROWS_PER_REQUEST
        turn = ExitStack()
        while True:
            try:
                turn.enter_context(sole_writer(self.dataset, None if is_small_write else waiting))
                return turn
            except DatasetBusy:
                if not waiting:
                    raise
                waiting()
                time.sleep(RETRY_SECONDS)

    def _validate(self, batches: Iterable[Batch]) -> dict[str, Spool]:
        rows: dict[str, Spool] = defaultdict(Spool)
        for batch, good in Validation(self.report, self.set_aside, self.replace).rows_of(
            map(self._erased.cells, batches)
        ):
            if not batch.is_implied:
                self._listed.add(batch.table.kind)
            if "rating" in good and len(good):
                self.rating_counts.append(good["rating"].value_counts(dropna=False))
            if batch.table.kind == "events":
                self._event_types.update(good["type"].unique())
            if batch.origin.skipped_at:
                good = after_earlier_repeats(batch.table, good, self.dataset, batch.origin.skipped_at)
            rows[batch.table.kind].add(good)
        return rows

    def _write(self, rows: dict[str, Spool]) -> None:
        self._erased.catch_up()
        stage = Stage(self.dataset, self.dry_run)
        overtaken_before = overtaken_events(self.dataset) if "events" in rows else 0
        registries = {model: Registry(model, stage, kind in self.mirrored) for model, kind in CATALOGUES.items()}
        changes = [
            TableChanges(table, stage, self.report.table(kind), self._replaces(kind))
            for kind, table in tables().items()
            if kind in rows
        ]
        self._total_rows = sum(spool.rows for spool in rows.values())
        for change in changes:
            table = change.table
            for added in change.take(rows[table.kind], partial(self._resolve, table, registries)):
                if table.model in registries:
                    registries[table.model].expect(added["key"])
                self._tell_progress(table)
            if change.outdated:
                self.report.note(f"{table.kind}: passed over {change.outdated:,} for which there is a later one.")
        replaced = [change.table.model for change in changes if change.replace]
        for change in changes:
            if change.replace:
                plan_removals(change, registries.get(change.table.model), replaced, self.report, self._last_event)
            elif self.replace and change.table.is_label:
                self.report.note(f"{change.table.kind}: labels are added and updated, but never removed by a replace.")
        self.dropped = {change.table.kind: len(change.removals) + change.stripped for change in changes}
        if self.before_publishing:
            self.before_publishing(self.dataset.revision + bool(self._growth()))
        if not self.dry_run:
            stage.update_statistics()
            self._publish(changes, overtaken_before)

    def _replaces(self, kind: str) -> bool:
        return kind in self.mirrored or (self.replace and kind in self._listed)

    def _resolve(self, table: Table, registries: dict[type[Row], Registry], rows: pd.DataFrame) -> pd.DataFrame:
        rows = self._erased.rows(table, rows)
        keys = {
            name: registries[model].resolve(rows[name], self.report.table(CATALOGUES[model]))
            for name, model in table.referenced_models.items()
            if name in rows
        }
        for name, kind in table.mentions.items():
            if name in rows:
                registries[tables()[kind].model].resolve(rows[name], self.report.table(kind))
        self._tell_progress(table)
        return rows.assign(**keys)

    def _tell_progress(self, table: Table) -> None:
        done = sum(one.added + one.updated + one.unchanged + one.repeated for one in self.report.tables.values())
        if self.progress:
            self.progress(done / (self._total_rows or 1), f"{'Comparing' if self.dry_run else 'Writing'} {table.kind}")

    def _growth(self) -> dict[str, int]:
        return {
            kind: one.added + one.created - one.removed
            for kind, one in self.report.tables.items()
            if one.added or one.created or one.updated or one.removed
        }

    def _publish(self, changes: list[TableChanges], overtaken_before: int) -> None:
        with self.publishing():
            if growth := self._growth():
                for change in changes:
                    change.apply()
                if "events" in growth:
                    growth["events"] -= overtaken_events(self.dataset) - overtaken_before
                growth["documents"] = sum(change.document_growth for change in changes)
                only_added = [kind for kind, one in self.report.tables.items() if not (one.updated or one.removed)]
                raise_revision(self.dataset, growth, only_added=only_added)
