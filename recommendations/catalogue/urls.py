from django.urls import path

from recommendations.catalogue import views

urlpatterns = [
    path("datasets/<slug:dataset>/items/", views.items, name="items"),
    path("datasets/<slug:dataset>/items/<id:item>/", views.item, name="item"),
]
