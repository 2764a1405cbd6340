"""What every write to a dataset begins and ends with."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from socialrec.datasets import row_sql
from socialrec.datasets.locks import confirm_lock, fenced, write_lock
from socialrec.datasets.long_writes import delete_in_turns
from socialrec.datasets.models import Dataset
from socialrec.datasets.tables import tables
from socialrec.datasets.tallies import lock_tallies

# Sent inside the transaction that publishes a change, with `dataset`, the `kinds` of table written and `growth`.
dataset_changed = Signal()

EMPTIED = -1  # a revision below that of any row
# Among a dataset's versions: how many staged events have been replaced by posted ones, which were counted then.
OVERTAKEN = "overtaken events"


@contextmanager
def sole_writer(dataset: Dataset, while_waiting: Callable[[], None] | None = None) -> Iterator[None]:
    """Take the lock, bring `dataset` up to date, and clear away what a killed import left."""
    with write_lock(dataset, while_waiting):
        # A writer that has lost the lock may be in the middle of its last commit, which this waits for. See `fenced`.
        dataset.revision, dataset.staging, counts, versions = lock_tallies(dataset.pk)
        dataset.counts, dataset.versions = dict(counts), dict(versions)
        if dataset.staging:
            sweep(dataset)
        yield


def set_state(dataset: Dataset, **state: object) -> None:
    row_sql.update(Dataset, dataset.pk, state)
    for name, value in state.items():
        setattr(dataset, name, value)


def raise_revision(
    dataset: Dataset, growth: Mapping[str, int], recount_labels: bool = True, only_added: Collection[str] = ()
) -> None:
    """Publish, in the caller's transaction. `growth` has an entry for each kind written: by how many rows it grew.

    `only_added` are the kinds in which no row that was there has changed or gone.
    """
    counts, versions = _tallies_for_update(dataset)
    counts.update(growth)
    written = set(growth) & set(tables())
    versions.update(written)
    # The log's version rises by one for each new event, so that a run can tell how many it has not seen.
    if growth.get("events", 0) > 1:
        versions["events"] += growth["events"] - 1
    # So does that of the posts. An edit or a deletion counts as all of them, since no run may pass over one.
    if "posts" in written:
        versions["posts"] += growth["posts"] - 1 if "posts" in only_added else counts["posts"]
    for kind, table in tables().items():
        # A vote cast during the import may have taken a row's place.
        if recount_labels and table.is_label and kind in growth:
            counts[kind] = table.model.objects.filter(dataset=dataset).count()
    confirm_lock(dataset)
    set_state(
        dataset,
        revision=dataset.revision + 1,
        counts=dict(counts),
        versions=dict(versions),
        changed_at=timezone.now(),
        staging=False,
    )
    dataset_changed.send(Dataset, dataset=dataset, kinds=written, growth=growth)


def note_rows(dataset: Dataset, kind: str, added: int) -> None:
    """Count labels that were written without the lock, so that labeling goes on during an import."""
    with transaction.atomic(savepoint=False):
        counts, versions = _tallies_for_update(dataset)
        counts[kind] += added
        versions[kind] += 1
        set_state(dataset, counts=dict(counts), versions=dict(versions), changed_at=timezone.now())


def raise_versions(dataset: Dataset, names: list[str]) -> None:
    """For what has a version but is no table, and so needs no lock. The caller holds a transaction."""
    _, versions = _tallies_for_update(dataset)
    versions.update(names)
    set_state(dataset, versions=dict(versions))


def overtaken_events(dataset: Dataset) -> int:
    """Within a transaction, no more are overtaken until it ends."""
    with transaction.atomic(savepoint=False):
        return _tallies_for_update(dataset)[1][OVERTAKEN]


def _tallies_for_update(dataset: Dataset) -> tuple[Counter[str], Counter[str]]:
    tallies = lock_tallies(dataset.pk)
    return Counter(dict.fromkeys([*tables(), "documents"], 0) | tallies.counts), tallies.versions


def sweep(dataset: Dataset) -> None:
    """Delete the unpublished rows."""
    from socialrec.datasets import bulk

    for table in reversed(tables().values()):
        staged = table.model.objects.filter(dataset=dataset, revision__gt=dataset.revision)
        ids = bulk.read_frame(staged, ["id"])["id"].sort_values().to_numpy()
        delete_in_turns(ids, partial(bulk.delete_rows, table.model), partial(fenced, dataset))
    with fenced(dataset):
        set_state(dataset, staging=False)
