from django.urls import path

from socialrec.jobs import views

urlpatterns = [
    path("datasets/<slug:dataset>/jobs/", views.jobs, name="jobs"),
    path("datasets/<slug:dataset>/jobs/<int:job>/", views.job, name="job"),
    path("datasets/<slug:dataset>/jobs/<int:job>/progress/", views.progress, name="job-progress"),
    path("datasets/<slug:dataset>/jobs/<int:job>/cancel/", views.cancel, name="job-cancel"),
    path("datasets/<slug:dataset>/jobs/<int:job>/retry/", views.retry, name="job-retry"),
]
