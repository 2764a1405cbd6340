from django.urls import path

from recommendations.matches import api

urlpatterns = [
    path("datasets/<slug:dataset>/matches/settings/", api.Settings.as_view(), name="api-match-settings"),
    path("datasets/<slug:dataset>/matches/rules/", api.Rules.as_view(), name="api-match-rules"),
    path("datasets/<slug:dataset>/matches/tables/", api.Tables.as_view(), name="api-match-tables"),
]
