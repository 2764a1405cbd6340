"""What each task adds to the reading of its lists: live filters, a fallback and reasons."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar

from recommendations.reasons import Names, Reason
from recommendations.record import Record
from scoring.models import Run
from scoring.runs.packing import Entry
from socialrec.accounts.policy import Policy
from socialrec.datasets.models import Dataset


class Listing(ABC):
    """One reading of a run, for one person or many.

    The reader itself drops repeats, erased and inactive people, hidden items, the person themselves and anyone
    blocked either way. A stranger has a primary key of 0 or less.
    """

    # Query parameters that narrow the list, each with its description.
    filter_names: ClassVar[dict[str, str]] = {}
    # The same for those that are true or false.
    flag_names: ClassVar[dict[str, str]] = {}
    # Further query parameters, each with its DRF field.
    query_fields: ClassVar[dict[str, Any]] = {}
    # Columns that `details` adds to a row, each with its DRF field, for the API's schema.
    detail_fields: ClassVar[dict[str, Any]] = {}
    # The evidence that `reasons` turns into names: tuples of primary keys, from evidence of shape (entries, k).
    people_evidence: ClassVar[tuple[str, ...]] = ()
    item_evidence: ClassVar[tuple[str, ...]] = ()
    # Whether an unknown id can be served, on request.
    serves_strangers: ClassVar[bool] = False
    # Whether a parameter that the list does not take is an error, and not ignored.
    refuses_unknown_parameters: ClassVar[bool] = False
    # The task whose run it can read in place of its own: until it has one, or if a method of that task is asked for.
    stand_in: ClassVar[str] = ""

    # The last event that the order follows. `prepare` sets it on a first page, and the cursor on the later ones.
    last_event = 0

    def __init__(self, policy: Policy, run: Run, filters: Mapping[str, Any], as_of: Dataset) -> None:
        """Filters and reasons follow `dataset`. The order follows `as_of`, which is the dataset at the first page."""
        self.policy, self.run, self.filters = policy, run, filters
        self.dataset, self.as_of = policy.dataset, as_of

    @classmethod
    def check(cls, dataset: Dataset, asked: Mapping[str, Any]) -> None:
        """Raises DRF's `ValidationError` if the parameters of a request do not suit the dataset."""
        return

    @classmethod
    def parameters_in(cls, asked: Mapping[str, Any]) -> dict[str, Any]:
        return {name: asked[name] for name in (*cls.filter_names, *cls.flag_names, *cls.query_fields) if name in asked}

    def prepare(self, people: list[Record]) -> Mapping[int, set[int]]:
        """Read what these people's lists need, in bulk. Returns the candidates that each may not be shown."""
        return {}

    def entries(self, person: Record, stored: Iterator[Entry]) -> Iterable[Entry]:
        """The candidates in order. Only as many are drawn as the page needs, so a fallback can follow lazily.

        The order must not depend on the stored evidence, which is left out where no reason is wanted.
        """
        return stored

    def allows(self, person: Record, entry: Entry, candidate: Record) -> bool:
        return True

    def prepare_reasons(self, shown: Mapping[Record, list[Entry]], friends: Mapping[int, set[int]]) -> None:
        """Check the evidence of these entries against the tables as they are now, in bulk."""
        return

    def why_empty(self, person: Record) -> str:
        """A sentence on why nobody, or nothing, is left for this person."""
        return ""

    @abstractmethod
    def reasons(self, person: Record, entry: Entry, candidate: Record, names: Names) -> list[Reason]: ...

    def details(self, person: Record, entry: Entry, candidate: Record) -> dict[str, Any]:
        return {}
