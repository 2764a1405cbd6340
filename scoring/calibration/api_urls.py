from django.urls import path

from scoring.calibration.api import Calibration

urlpatterns = [path("datasets/<slug:dataset>/calibration/", Calibration.as_view(), name="api-calibration")]
