from django.urls import include, path

from scoring import api

urlpatterns = [
    path("datasets/<slug:dataset>/runs/", api.RunList.as_view(), name="api-runs"),
    path("datasets/<slug:dataset>/tasks/<slug:task>/", api.TaskDetail.as_view(), name="api-task"),
    path("datasets/<slug:dataset>/predictions/", api.Predictions.as_view(), name="api-predictions"),
    *(path("", include(f"scoring.{part}.api_urls")) for part in ("calibration", "evaluation")),
]
