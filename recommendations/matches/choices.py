"""A dataset's match settings and the attributes that they can name. The page and the API both come through here."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import pydantic
from django.core.exceptions import ValidationError

from recommendations.matches.rules import RuleReader
from scoring.methods.matches.attributes import reasons_off
from scoring.methods.matches.params import MatchParams
from scoring.models import Run
from scoring.parameters import check_params
from scoring.runs import current_run, params_of, update_params
from socialrec.datasets.models import Dataset, Person

PROFILES_SAMPLED = 1000


@dataclass
class Choices:
    dataset: Dataset

    @property
    def params(self) -> MatchParams:
        """The defaults, if what is stored is not valid, so that the manager can still save over it."""
        try:
            return MatchParams.model_validate(params_of(self.dataset, "matches"))
        except pydantic.ValidationError:
            return MatchParams()

    @cached_property
    def defaults(self) -> dict[str, str]:
        """For each attribute of the last run or of a sample of today's profiles, why it is off by default, or ""."""
        run = current_run(self.dataset, "matches")
        found = run.report["attributes"] if run else {}
        if not run or run.revision != self.dataset.revision:
            profiles = Person.objects.of(self.dataset).order_by("key").values_list("profile", flat=True)
            found = reasons_off(pd.DataFrame(list(profiles[:PROFILES_SAMPLED]), dtype="str").fillna("")) | found
        return dict(sorted((dict.fromkeys(self.params.columns, "") | found).items()))

    @property
    def attributes(self) -> list[dict[str, Any]]:
        params = self.params
        return [
            {"name": name, "used": params.uses(name, reason), "off_by_default": reason}
            for name, reason in self.defaults.items()
        ]

    @property
    def splits(self) -> dict[str, dict[str, list[str]]]:
        run = current_run(self.dataset, "matches")
        return run.report["splits"] if run else {}

    @property
    def exposure(self) -> list[dict[str, float]]:
        run = current_run(self.dataset, "matches", "auto")
        return run.report["exposure"] if run else []

    def rules_of(self, run: Run) -> RuleReader:
        return RuleReader(run, self.params)

    def save(self, changes: Mapping[str, Any]) -> None:
        """Raises `ValidationError`, and then saves nothing."""
        chosen = self.params.model_dump(mode="json") | dict(changes)
        check_params("matches", chosen)
        params, people = MatchParams.model_validate(chosen), Person.objects.of(self.dataset)
        for name in sorted({*params.columns, *changes.get("attributes", ())} - self.defaults.keys()):
            if not people.filter(profile__has_key=name).exists():
                raise ValidationError(f"No profile has an attribute called “{name}”.")
        update_params(self.dataset, "matches", **params.model_dump(mode="json"))
