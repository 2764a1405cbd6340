from django.urls import path

from scoring.evaluation import views

TASK = "datasets/<slug:dataset>/evaluation/<slug:task>/"

urlpatterns = [
    path("datasets/<slug:dataset>/evaluation/", views.evaluation, name="evaluation"),
    path(TASK, views.evaluation, name="evaluation-task"),
    path(f"{TASK}start/", views.start, name="evaluation-start"),
    path(f"{TASK}default/", views.adopt, name="evaluation-default"),
    path(f"{TASK}<slug:table>.csv", views.download, name="evaluation-table"),
]
