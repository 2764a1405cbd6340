import pytest
from django.contrib.auth.models import User

from labeling import campaigns, queue, turns
from labeling.models import Campaign


@pytest.fixture
def make_campaign(make_dataset, manager):
    """A campaign on all of `documents` new posts, or on the given dataset."""

    def make(documents=3, dataset=None, **settings):
        ids = [f"p{number}" for number in range(documents)]
        dataset = dataset or make_dataset(posts={"id": ids, "user": "ann", "text": [f"Text of {id}" for id in ids]})
        campaign = Campaign(dataset=dataset, **{"name": "Topics", "selection": "all"} | settings)
        campaigns.start(campaign, manager)
        return campaign

    return make


@pytest.fixture
def join(db):
    """`join(campaign, "kim", "lee")` gives their voters."""

    def join(campaign, *names):
        return [campaigns.join(campaign, User.objects.get_or_create(username=name)[0]) for name in names]

    return join


@pytest.fixture
def vote():
    """Votes on the voter's next document, negative for any field not named, and returns the question."""

    def vote(voter, **regions):
        question = turns.turn_of(voter).question
        queue.cast(voter, question.entry, question.regions | regions, question.text_digest)
        return question

    return vote
