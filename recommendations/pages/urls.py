from django.urls import path

from recommendations.lists import LISTS
from recommendations.pages import datasets, overview, people

PERSON = "datasets/<slug:dataset>/people/<id:person>/"

urlpatterns = [
    path("", datasets.datasets, name="datasets"),
    path("datasets/<slug:dataset>/", overview.overview, name="overview"),
    path("datasets/<slug:dataset>/score/", overview.score, name="score"),
    path("datasets/<slug:dataset>/people/", people.people, name="people"),
    path(PERSON, people.person, name="person"),
    *(
        path(f"{PERSON}{name}/", people.whole_list, {"task": task}, name=f"person-{name}")
        for task, (name, _) in LISTS.items()
    ),
]
