from django.urls import path

from socialrec.jobs import api

urlpatterns = [
    path("datasets/<slug:dataset>/jobs/", api.JobList.as_view(), name="api-jobs"),
    path("datasets/<slug:dataset>/jobs/<int:job>/", api.JobDetail.as_view(), name="api-job"),
    path("datasets/<slug:dataset>/jobs/<int:job>/cancel/", api.JobCancel.as_view(), name="api-job-cancel"),
    path("datasets/<slug:dataset>/jobs/<int:job>/retry/", api.JobRetry.as_view(), name="api-job-retry"),
]
