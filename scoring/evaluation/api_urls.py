from django.urls import path

from scoring.evaluation.api import Evaluations

urlpatterns = [path("datasets/<slug:dataset>/evaluations/", Evaluations.as_view(), name="api-evaluations")]
