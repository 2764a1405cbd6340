from django.urls import path

from recommendations.matches import views

urlpatterns = [
    path("datasets/<slug:dataset>/matches/", views.rules, name="match-rules"),
    path("datasets/<slug:dataset>/matches/settings/", views.settings, name="match-settings"),
]
