from django.urls import path

from recommendations.fields import views

FIELDS = "datasets/<slug:dataset>/fields/"

urlpatterns = [
    path(FIELDS, views.fields, name="fields"),
    path(f"{FIELDS}add/", views.edit, name="field-add"),
    path(f"{FIELDS}<id:field>/documents/", views.documents, name="field"),
    path(f"{FIELDS}<id:field>/edit/", views.edit, name="field-edit"),
    path(f"{FIELDS}<id:field>/remove/", views.remove, name="field-remove"),
]
