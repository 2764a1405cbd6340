from django.urls import include, path

from labeling.api import campaigns, labels, score_links

of_a_dataset = [
    path("campaigns/", campaigns.CampaignList.as_view(), name="api-campaigns"),
    path("campaigns/<int:campaign>/", campaigns.CampaignDetail.as_view(), name="api-campaign"),
    path("campaigns/<int:campaign>/invite/", campaigns.CampaignInvite.as_view(), name="api-campaign-invite"),
    path("campaigns/<int:campaign>/next/", campaigns.NextBallot.as_view(), name="api-next-ballot"),
    path("campaigns/<int:campaign>/ballots/", campaigns.Ballots.as_view(), name="api-ballots"),
    path("labels/", labels.Labels.as_view(), name="api-labels"),
    path("agreement/", labels.Agreement.as_view(), name="api-agreement"),
    path("score-links/", score_links.ScoreLinkList.as_view(), name="api-score-links"),
    path("score-links/<int:link>/", score_links.ScoreLinkDetail.as_view(), name="api-score-link"),
]
urlpatterns = [path("datasets/<slug:dataset>/", include(of_a_dataset))]
