from django.urls import include, path

PARTS = ["friends", "items", "matches", "fields", "influencers", "catalogue", "events"]

urlpatterns = [path("", include(f"recommendations.{part}.urls")) for part in [*PARTS, "pages"]]
