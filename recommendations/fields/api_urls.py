from django.urls import path

from recommendations.fields import api

FIELDS = "datasets/<slug:dataset>/activity-fields/"

urlpatterns = [
    path(FIELDS, api.Fields.as_view(), name="api-fields"),
    path(f"{FIELDS}<api_id:field>/documents/", api.Documents.as_view(), name="api-field-documents"),
]
