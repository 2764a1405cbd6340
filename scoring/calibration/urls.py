from django.urls import path

from scoring.calibration import views

urlpatterns = [
    path("datasets/<slug:dataset>/calibration/", views.calibration, name="calibration"),
    path("datasets/<slug:dataset>/calibration/start/", views.calibrate, name="calibrate"),
    path("datasets/<slug:dataset>/calibration/reset/", views.reset, name="calibration-reset"),
]
