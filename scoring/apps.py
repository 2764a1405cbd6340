from django.apps import AppConfig
from django.db.models.signals import post_delete


class ScoringConfig(AppConfig):
    name = "scoring"

    def ready(self) -> None:
        from scoring import pruning, upkeep
        from socialrec.datasets.erasing import person_erased

        post_delete.connect(pruning.delete_fit_file, "scoring.Run")
        post_delete.connect(pruning.delete_cache, "datasets.Dataset")
        person_erased.connect(upkeep.forget_person)
