from django.urls import path

from recommendations.events import views

urlpatterns = [
    path("datasets/<slug:dataset>/settings/events/", views.types, name="event-types"),
    path("datasets/<slug:dataset>/try/", views.try_history, name="try-history"),
    path("datasets/<slug:dataset>/people/<id:person>/try/", views.try_history, name="person-try-history"),
]
