from django.urls import path

from recommendations.catalogue import views

urlpatterns = [
    path("datasets/<slug:dataset>/items/", views.items, name="items"),
    path("datasets/<slug:dataset>/items/<id:item>/", views.item, name="item"),
    path("datasets/<slug:dataset>/settings/scale/", views.scale, name="rating-scale"),
]
