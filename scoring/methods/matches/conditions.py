"""Who may be shown to whom, one pair at a time.

`eligibility` has these conditions read everyone's cells at once, and compiles the same two tests.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

from scoring.methods.matches import cells
from scoring.methods.matches.cells import Values

if TYPE_CHECKING:
    from scoring.methods.matches.params import MatchParams

Profile = Mapping[str, str]
# For each attribute that splits the people, each value's list of the values that it never meets.
Splits = dict[str, dict[str, list[str]]]


def meets_demands(shared: int, must_share: int, must_not_share: int) -> bool:
    """Each has a bit per value condition. `shared` is set where the other holds a value that the person names."""
    return (must_share & shared) == must_share and (must_not_share & shared) == 0


def is_within(low: float, high: float, number: float) -> bool:
    """With no bounds, even someone who gives no number is."""
    return (low == -math.inf and high == math.inf) or low <= number <= high


@dataclass(frozen=True)
class ValueCondition:
    """The other's `attribute` holds one of the values that one's own `column` names or, with `avoid`, none."""

    column: str
    attribute: str
    avoid: bool = False
    is_wish: bool = False  # a wish that is left empty admits everyone
    apart: dict[str, list[str]] = field(default_factory=dict)  # a split: the values that each own value stands for

    def named(self, cell: str) -> Values:
        if self.apart:
            forbidden = [set(self.apart.get(value, ())) for value in cells.values_of(cell)]
            return tuple(sorted(set.intersection(*forbidden))) if forbidden else ()
        return self.held(cell)

    def held(self, cell: str) -> Values:
        if self.apart:
            values = cells.values_of(cell)
            return values if len(values) == 1 else ()
        is_gender = self.attribute.casefold() in cells.GENDER_COLUMNS
        return cells.genders_in(cell) if is_gender else cells.values_of(cell)

    def is_waived(self, cell: str) -> bool:
        if self.apart:
            return not self.named(cell)
        return self.is_wish and cells.states_nothing(cell)

    def admits(self, own: str, other: str) -> bool:
        if self.is_waived(own):
            return True
        named, held = self.named(own), self.held(other)
        # What a manager states must be seen to hold; a split that was only inferred spares those with no value.
        can_tell = bool(self.apart or (named and held))
        return can_tell and meets_demands(not set(named).isdisjoint(held), not self.avoid, self.avoid)


@dataclass(frozen=True)
class RangeCondition:
    """The other's `attribute` is a number within the bounds that one's own `column` gives."""

    column: str
    attribute: str
    test: str

    def bounds(self, cell: str) -> tuple[float, float]:
        """Infinite where nothing is wished, and NaN, which admits nobody, where the wish cannot be read."""
        if cells.states_nothing(cell):
            return -math.inf, math.inf
        if self.test == "within":
            return cells.range_in(cell)
        return (cells.number_in(cell), math.inf) if self.test == "at_least" else (-math.inf, cells.number_in(cell))

    def admits(self, own: str, other: str) -> bool:
        return is_within(*self.bounds(own), cells.number_in(other))


Condition = ValueCondition | RangeCondition


def conditions_of(params: "MatchParams", splits: Splits) -> list[Condition]:
    """What the manager states, and the splits that are in force."""
    stated: list[Condition] = [ValueCondition(name, name) for name in params.agree]
    stated += [ValueCondition(name, name, avoid=True) for name in params.differ]
    for wish in params.wishes:
        if wish.test == "one_of":
            stated.append(ValueCondition(wish.column, wish.attribute, is_wish=True))
        else:
            stated.append(RangeCondition(wish.column, wish.attribute, wish.test))
    inferred = [ValueCondition(name, name, avoid=True, apart=apart) for name, apart in splits.items()]
    return [*stated, *inferred]


def splits_in_force(params: "MatchParams", found: Splits, reasons_off: Mapping[str, str]) -> Splits:
    """Of the splits that a run found, those in attributes about which the manager states nothing."""
    if not params.respect_splits:
        return {}
    covered = {condition.attribute for condition in conditions_of(params, {})}
    return {name: found[name] for name in found if name not in covered and params.may_split(name, reasons_off[name])}


class Judge:
    """Remembers its verdicts on cells, of which a list has few different ones."""

    def __init__(self, conditions: Sequence[Condition]) -> None:
        self._tests = [(c.column, c.attribute, lru_cache(maxsize=4096)(c.admits)) for c in conditions]

    def are_eligible(self, one: Profile, other: Profile) -> bool:
        """Whether each of two people meets every condition of the other."""
        return all(
            admits(one.get(column, ""), other.get(attribute, ""))
            and admits(other.get(column, ""), one.get(attribute, ""))
            for column, attribute, admits in self._tests
        )
