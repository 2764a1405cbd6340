from django.apps import AppConfig


class DatasetsConfig(AppConfig):
    name = "socialrec.datasets"

    def ready(self) -> None:
        from socialrec.datasets.erasing import person_erased
        from socialrec.datasets.imports import forget_contents

        person_erased.connect(forget_contents)
