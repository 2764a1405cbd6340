from django.urls import include, path

urlpatterns = [path("", include(f"scoring.{part}.urls")) for part in ("calibration", "evaluation")]
