from django.urls import path

from recommendations.influencers import api

urlpatterns = [
    path("datasets/<slug:dataset>/influencers/", api.Ranking.as_view(), name="api-influencers"),
    path("datasets/<slug:dataset>/influencers/experiment/", api.Experiment.as_view(), name="api-influence-experiment"),
]
