from django.urls import path

from recommendations.items import views

urlpatterns = [
    path("datasets/<slug:dataset>/people/<id:person>/neighbours/", views.neighbours, name="person-neighbours")
]
