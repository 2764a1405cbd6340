from django.urls import URLPattern, URLResolver, include, path
from django.views.i18n import set_language

from labeling.views import campaigns, friend_scores, review, score_links, voting

of_a_campaign = [
    path("", campaigns.campaign_dashboard, name="campaign"),
    path("invite/", campaigns.invite, name="campaign-invite"),
    path("settings/", campaigns.edit_campaign, name="campaign-edit"),
    path("delete/", campaigns.delete_campaign, name="campaign-delete"),
    path("vote/", voting.vote, name="vote"),
    path("vote/<int:revisit>/", voting.vote, name="vote-again"),
    path("history/", voting.history, name="vote-history"),
]
of_a_dataset: list[URLPattern | URLResolver] = [
    path("", campaigns.campaign_list, name="campaigns"),
    path("new/", campaigns.new_campaign, name="campaign-new"),
    path("<int:campaign>/", include(of_a_campaign)),
    path("agreement/", review.agreement, name="agreement"),
    path("review/", review.review, name="review"),
    path("review/decide/", review.decide, name="decide"),
    path("friend-scores/", score_links.score_links, name="score-links"),
    path("friend-scores/<int:link>/", score_links.score_link, name="score-link"),
]
urlpatterns = [
    path("datasets/<slug:dataset>/labeling/", include(of_a_dataset)),
    path("join/<slug:invite>/", voting.join, name="join"),
    path("score/<slug:secret>/", friend_scores.score_friends, name="score-friends"),
    path("language/", set_language, name="set-language"),
]
