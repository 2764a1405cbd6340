"""A run's results for everyone, as tables."""

from collections.abc import Iterator

import pandas as pd

from recommendations.lists import ListReader
from recommendations.record import Record
from recommendations.records import all_people
from scoring.methods.registry import TASKS
from scoring.models import Run
from scoring.runs.current import fitted
from socialrec.accounts.models import Role
from socialrec.datasets.documents import document_ids
from socialrec.datasets.models import Dataset

# Few are read at once, so that their entries are freed before Python's collector comes to look at them.
PEOPLE_AT_ONCE, PEOPLE_PER_FRAME = 250, 5000


def results(dataset: Dataset, run: Run, top: int) -> Iterator[pd.DataFrame]:
    """At least one frame, so that an empty result still has its header."""
    if TASKS[run.task].candidates:
        return _lists(dataset, run, top)
    return iter([_ranked_people(dataset, run, top) if run.task == "influence" else _documents(dataset, run)])


def _lists(dataset: Dataset, run: Run, top: int) -> Iterator[pd.DataFrame]:
    people = all_people(dataset)
    for start in range(0, len(people) or 1, PEOPLE_PER_FRAME):
        rows = _rows(dataset, run, people[start : start + PEOPLE_PER_FRAME], top)
        yield pd.DataFrame(list(rows), columns=["user", "rank", "candidate", "score"])


def _rows(dataset: Dataset, run: Run, people: list[Record], top: int) -> Iterator[tuple[str, int, str, float]]:
    for start in range(0, len(people), PEOPLE_AT_ONCE):
        block = people[start : start + PEOPLE_AT_ONCE]
        reader = ListReader(dataset, run, role=Role.MANAGER)
        for person, chosen in zip(block, reader.choose(block, top, with_evidence=False), strict=True):
            for rank, (entry, candidate) in enumerate(chosen, 1):
                yield person.id, rank, candidate.id, entry.score


def _ranked_people(dataset: Dataset, run: Run, top: int) -> pd.DataFrame:
    """Those who have been erased or deactivated since the run give up their places."""
    fit = fitted(run)
    ids = pd.Series({person.pk: person.id for person in all_people(dataset) if person.available}, dtype="str")
    gone = len(fit.users) - ids.index.isin(fit.users.by_position).sum()
    table = fit.method.table(top + gone)
    table = table.assign(user=ids.reindex(fit.users.keys(table["user"])).to_numpy()).dropna(subset="user")
    table["rank"] = table.groupby("category", observed=True).cumcount() + 1
    return table[table["rank"] <= top]


def _documents(dataset: Dataset, run: Run) -> pd.DataFrame:
    table = fitted(run).method.table()
    if dataset.revision == run.revision:
        return table
    # `isin` takes seconds for a million ids.
    documents, ids = table["document"].factorize()
    return table[pd.Index(document_ids(dataset)).unique().get_indexer(ids)[documents] >= 0]
