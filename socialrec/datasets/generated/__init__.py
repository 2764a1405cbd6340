"""A generated community of any size, with planted structure whose truth is exposed. It describes no real people.

>>> community = generate(people=50, seed=1, only=["users", "ratings"], ratings=400)
>>> {kind: len(table) for kind, table in community.tables.items()}
{'users': 50, 'ratings': 400}
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from socialrec.datasets.generated import labels, log
from socialrec.datasets.generated.activity import Activity
from socialrec.datasets.generated.catalogue import Catalogue
from socialrec.datasets.generated.matching import Matching
from socialrec.datasets.generated.network import Network
from socialrec.datasets.generated.population import Population
from socialrec.datasets.generated.sizes import Sizes

__all__ = ["KINDS", "Generated", "Sizes", "generate"]

_TABLES = {
    "users": lambda made: made.population.users(),
    "friendships": lambda made: made.network.friendships(),
    "follows": lambda made: made.network.follows(),
    "posts": lambda made: made.activity.posts(),
    "interactions": lambda made: made.activity.interactions(),
    "items": lambda made: made.catalogue.items(),
    "ratings": lambda made: made.catalogue.ratings(),
    "contacts": lambda made: made.matching.contacts(),
    "blocks": lambda made: made.network.blocks(),
    "field_votes": lambda made: labels.field_votes(made.population, made.document_fields),
    "tie_scores": lambda made: labels.tie_scores(made.population, made.closeness),
    "events": lambda made: log.events(made.catalogue),
}
KINDS = tuple(kind for kind in _TABLES if kind != "events")  # the log is made only when it is asked for


@dataclass(frozen=True)
class Generated:
    """Nothing is made until it is asked for, and each table is the same whichever others are made.

    The truth: `closeness`, `document_fields`, `catalogue.expected_ratings`, `matching.rule`, `matching.reply_chances`,
    and the arrays of `population`, in the order of its sorted ids.
    """

    population: Population
    kinds: tuple[str, ...]

    def table(self, kind: str) -> pd.DataFrame:
        """One table with the columns of its CSV file. It is not kept, so large ones can be handled in turn."""
        return _TABLES[kind](self)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {kind: self.table(kind) for kind in self.kinds}

    @cached_property
    def closeness(self) -> pd.DataFrame:
        """`user`, `friend` and `closeness` from 0 to 1, for both directions of each friendship."""
        return self.network.closeness_table()

    @cached_property
    def document_fields(self) -> pd.DataFrame:
        """`document`, its main `field`, and a field that it `also` touches on; "" stands for none."""
        return self.activity.document_fields()

    @cached_property
    def network(self) -> Network:
        return Network(self.population)

    @cached_property
    def activity(self) -> Activity:
        return Activity(self.population, self.network)

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.population, self.network)

    @cached_property
    def matching(self) -> Matching:
        return Matching(self.population)


def generate(people: int = 300, seed: int = 0, only: Iterable[str] = KINDS, **sizes: int) -> Generated:
    """Generate the tables in `only`. `sizes` are fields of `Sizes`; those left out grow with `people`."""
    return Generated(Population(Sizes.of(people, **sizes), seed), tuple(only))
