from django.contrib.auth.models import User

from labeling import campaigns, links
from labeling.models import Campaign
from socialrec.datasets.models import Person
from tests.access.rules import ANYONE, LABELERS, MANAGERS, Split

RULES = {
    **dict.fromkeys(["join", "score-friends", "set-language"], ANYONE),
    **dict.fromkeys(["campaigns", "vote", "vote-again", "vote-history", "api-next-ballot", "api-ballots"], LABELERS),
    **dict.fromkeys(["campaign-new", "campaign", "campaign-invite", "campaign-edit", "campaign-delete"], MANAGERS),
    **dict.fromkeys(["agreement", "review", "decide", "score-links", "score-link"], MANAGERS),
    **dict.fromkeys(["api-campaigns", "api-campaign"], Split(LABELERS, MANAGERS)),
    **dict.fromkeys(["api-campaign-invite", "api-labels", "api-agreement"], MANAGERS),
    **dict.fromkeys(["api-score-links", "api-score-link"], MANAGERS),
}


def arguments(dataset):
    campaign = Campaign(dataset=dataset, name="Topics")
    campaigns.start(campaign, None)
    campaigns.join(campaign, User.objects.get(username="labeler"))
    [link] = links.issue_links(dataset, Person.objects.of(dataset).filter(active=True)[:1], days=1)
    return {
        "campaign": campaign.pk,
        "revisit": campaign.entries.first().pk,
        "invite": campaign.invite,
        "link": link.pk,
        "secret": link.token,
    }
