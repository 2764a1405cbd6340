from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_delete


class ScoringConfig(AppConfig):
    name = "scoring"

    def ready(self) -> None:
        from scoring.runs import prune as pruning
        from scoring.runs import upkeep
        from socialrec.datasets.erasing import person_erased
        from socialrec.datasets.events import types_asked
        from socialrec.datasets.rating_checks import ratings_read

        post_delete.connect(pruning.delete_fit_file, "scoring.Run")
        post_delete.connect(pruning.delete_cache, "datasets.Dataset")
        person_erased.connect(upkeep.forget_person)
        ratings_read.connect(_rating_notes)
        types_asked.connect(_stated_types)


def _stated_types(dataset: Any, **signal: Any) -> list[str]:
    from scoring.task_settings import params_of

    return list(params_of(dataset, "items").get("event_types", {}))


def _rating_notes(dataset: Any, ratings: Any, counts: Any, **signal: Any) -> list[str]:
    from scoring.scales import rating_notes  # only an import needs it, so no command waits for it to load

    return rating_notes(dataset, ratings, counts)
