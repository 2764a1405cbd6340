from django.urls import path

from recommendations.items.api import Neighbours, Recommend

urlpatterns = [
    path("datasets/<slug:dataset>/users/<api_id:person>/neighbours/", Neighbours.as_view(), name="api-neighbours"),
    path("datasets/<slug:dataset>/recommend/", Recommend.as_view(), name="api-recommend"),
]
