from django.urls import path

from recommendations.influencers import views

urlpatterns = [
    path("datasets/<slug:dataset>/influencers/", views.ranking, name="influencers"),
    path("datasets/<slug:dataset>/influencers/experiment/", views.experiment, name="influencers-experiment"),
    path("datasets/<slug:dataset>/influencers/weights/", views.keep_weights, name="influencers-weights"),
]
