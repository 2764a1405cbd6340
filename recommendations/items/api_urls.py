from django.urls import path

from recommendations.items.api import Neighbours

urlpatterns = [
    path("datasets/<slug:dataset>/users/<api_id:person>/neighbours/", Neighbours.as_view(), name="api-neighbours")
]
