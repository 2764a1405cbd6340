"""Fills a list of matches that has run out, or that the run has none of."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from django.utils.functional import cached_property

from recommendations.record import Record
from scoring.methods.matches.conditions import Condition, Profile
from scoring.models import Run
from scoring.runs.current import fitted
from scoring.runs.packing import Entry
from socialrec.datasets.models import Dataset, Person

MOST_TRIED = 1000  # of the run's people, and again of those added since: each costs a look at their profile


@dataclass
class Fallback:
    dataset: Dataset  # as of the first page, so that later pages keep its order
    run: Run
    conditions: list[Condition]

    def entries(self, person: Record, profile: Profile, highest_score: float) -> Iterator[Entry]:
        """The most accepting people and those added since the run, in the method's order. None is filtered yet."""
        fit = fitted(self.run)
        likely = fit.method.fallback_candidates(profile, self.conditions, MOST_TRIED)
        keys = [*fit.users.keys(likely).tolist(), *self._added]
        predicted = fit.method.estimate(fit.users.positions([person.pk] * len(keys)), fit.users.positions(keys))
        scores = predicted.pop("score")
        # A row shows both chances or neither: a reply rate on its own is not calibrated.
        chances = predicted if "interest_probability" in predicted else {}
        for place in np.argsort(-scores, kind="stable").tolist():
            evidence = {name: float(values[place]) for name, values in chances.items()}
            yield Entry(keys[place], min(float(scores[place]), highest_score), evidence, fallback=True)

    @cached_property
    def _added(self) -> list[int]:
        if self.dataset.revision == self.run.revision:
            return []
        people = Person.objects.of(self.dataset).filter(pk__gt=fitted(self.run).users.by_position.max(initial=0))
        return list(people.order_by("-pk").values_list("pk", flat=True)[:MOST_TRIED])
