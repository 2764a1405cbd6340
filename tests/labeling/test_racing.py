"""Twenty voters at once against a real server with two processes, on whichever database the suite runs on."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.request import Request, urlopen

import pandas as pd
import pytest

from labeling.models import Ballot, FieldVote
from socialrec.accounts.models import Token
from socialrec.datasets.importing.batches import frame_batches
from socialrec.datasets.importing.engine import Import
from socialrec.datasets.tables import tables
from tests.servers import PATIENCE_SECONDS, wait_for

DOCUMENTS, VOTERS, RATINGS = 24, 20, 30_000


def race(url, voter, token):
    """Votes until none is left, sending each ballot twice at once. Returns the votes that the server confirmed."""

    def post(path, body=None):
        headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        with urlopen(Request(url + path, json.dumps(body or {}).encode(), headers), timeout=PATIENCE_SECONDS) as answer:
            return json.load(answer)

    confirmed, turn = [], post("next/")
    with ThreadPoolExecutor(2) as both:
        while question := turn["question"]:
            question["regions"]["diet"] = ["positive", "boundary"][(voter.pk + question["entry"]) % 2]
            _, turn = both.map(post, ["ballots/"] * 2, [question] * 2)
            confirmed += [(question["document"], voter.name, *vote) for vote in question["regions"].items()]
    return confirmed


def import_amid_votes(dataset, start_voting):
    """The voters start once the import holds the dataset with rows staged, and it goes on once they have voted."""
    started = []

    def progress(share, message):
        if dataset.staging and not started:
            started.append(start_voting())
            wait_for(lambda: Ballot.objects.filter(state="cast").count() >= VOTERS, "votes during the import")

    numbers = pd.Series(range(RATINGS))
    frames = {
        "ratings": pd.DataFrame({"user": numbers // 100, "item": numbers % 100}),
        "field_votes": pd.DataFrame([{"document": "p0", "voter": "crowd", "field": "diet", "region": "negative"}]),
    }
    Import(dataset, progress=progress).run(b for kind in frames for b in frame_batches(tables()[kind], frames[kind]))
    assert dataset.counts["ratings"] == RATINGS
    return started[0]


@pytest.mark.parametrize("importing", [False, True])
def test_racing_voters_give_no_lost_doubled_or_sixth_vote(web_server, make_campaign, join, importing):
    campaign = make_campaign(documents=DOCUMENTS)
    dataset = campaign.dataset
    voters = join(campaign, *(f"voter{number}" for number in range(VOTERS)))
    tokens = [Token.issue(voter.account, dataset, can_write=True) for voter in voters]
    url = f"{web_server.url}/api/v1/datasets/town/campaigns/{campaign.pk}/"
    with ThreadPoolExecutor(VOTERS) as pool:

        def start_voting():
            return pool.map(race, [url] * VOTERS, voters, tokens)

        results = import_amid_votes(dataset, start_voting) if importing else start_voting()
        confirmed = [vote for votes in results for vote in votes]

    dataset.refresh_from_db()
    stored = FieldVote.objects.of(dataset).exclude(voter="crowd").values_list("document", "voter", "field", "region")
    assert sorted(stored) == sorted(confirmed)
    assert list(Counter((document, field) for document, _, field, _ in stored).values()) == [5] * (DOCUMENTS * 6)
    assert dataset.counts["field_votes"] == DOCUMENTS * 5 * 6 + importing
    assert sum(campaign.voters.values_list("voted", flat=True)) == DOCUMENTS * 5
