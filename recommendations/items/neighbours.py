"""SRUI's view of a person: their neighbours, and the paths to one of them. The page and the API both read it here."""

from dataclasses import dataclass

from recommendations.record import Record
from recommendations.records import Records, blocked, friends
from scoring.models import Run
from scoring.runs.current import fitted
from socialrec.accounts.policy import Policy

PATHS_EACH_WAY = 4


@dataclass(frozen=True)
class Neighbour:
    id: str
    name: str
    hops: int
    sst: float
    srp: float


@dataclass(frozen=True)
class ShownPath:
    people: list[Record]  # in the direction of its edges
    weights: list[float]

    @property
    def total(self) -> float:
        return sum(self.weights)

    @property
    def trust(self) -> float:
        """Its term in Eq. 5: r / (1 + sd)."""
        return self.total / (1 + len(self.weights))


class Neighbourhood:
    """Whoever is erased, inactive or blocked either way is left out, and so is any path through them.

    So is anyone whom the policy does not let this viewer see. `unnamed` counts those neighbours.
    """

    def __init__(self, policy: Policy, run: Run, person: Record) -> None:
        self._fit, self._people, self._person = fitted(run), Records("users"), person
        self._policy, self._blocked = policy, blocked(policy.dataset, [person.pk])[person.pk]
        self._friends = friends(policy.dataset, [person.pk])[person.pk] if policy.may_name() else set()
        self._user = int(self._fit.users.positions(person.pk))
        self._positions: dict[str, int] = {}
        self.neighbours: list[Neighbour] = []
        self.unnamed = 0
        if self._user >= 0:
            table = self._fit.method.neighbours_of(self._user)
            for record, (position, *measures) in zip(
                self._records(table["neighbour"].tolist()), table.itertuples(index=False), strict=True
            ):
                if record and not self._may_name(record):
                    self.unnamed += 1
                elif record:
                    self._positions[record.id] = position
                    self.neighbours.append(Neighbour(record.id, record.name, *measures))

    def choose(self, wanted: str | None) -> Neighbour | None:
        """The neighbour with this id; with no id, the nearest."""
        return next((one for one in self.neighbours if not wanted or one.id == wanted), None)

    def paths_to(self, neighbour: Neighbour) -> list[ShownPath]:
        from scoring.methods.items.paths import paths_between  # brings networkx

        srui = self._fit.method
        paths = paths_between(
            srui.network_from(self._user), self._user, self._positions[neighbour.id], srui.limit, PATHS_EACH_WAY
        )
        named = ((list(filter(None, self._records(path.people))), path) for path in paths)
        return [
            ShownPath(people, path.weights)
            for people, path in named
            if len(people) == len(path.people) and all(map(self._may_name, people))
        ]

    def _may_name(self, record: Record) -> bool:
        return self._policy.sees_strangers or record.pk in self._friends or record.pk == self._person.pk

    def _records(self, positions: list[int]) -> list[Record | None]:
        keys = self._fit.users.keys(positions).tolist()
        self._people.load(keys)
        return [record if self._shown(record) else None for record in map(self._people.get, keys)]

    def _shown(self, record: Record | None) -> bool:
        if record is None:
            return False
        return record.pk == self._person.pk or (record.available and record.pk not in self._blocked)
