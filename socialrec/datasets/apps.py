from django.apps import AppConfig


class DatasetsConfig(AppConfig):
    name = "socialrec.datasets"
