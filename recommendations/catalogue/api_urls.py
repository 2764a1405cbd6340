from django.urls import path

from recommendations.catalogue.api import ItemSummary

urlpatterns = [path("datasets/<slug:dataset>/items/<api_id:item>/summary/", ItemSummary.as_view(), name="api-item")]
