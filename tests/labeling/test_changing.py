"""Changing a ballot from the history, and what the history shows."""

import re

import pytest
from django.db import transaction
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st

from labeling import queue
from labeling.models import FieldVote
from labeling.turns import turn_of


def diet_votes():
    return dict(FieldVote.objects.filter(field="diet").values_list("document", "region"))


class Screen:
    """Sends the voting page's forms as a browser would."""

    def __init__(self, client, voter):
        self.client, self.place = client, ["town", voter.campaign_id]

    def change(self, question):
        self.page = self.client.get(reverse("vote-again", args=[*self.place, question.entry]))

    def filled(self, button, **regions):
        form = "undoing" if button == "undo" else "ballot"
        html = re.search(rf'<form id="{form}".*?</form>', self.page.text, re.DOTALL)[0]
        sent = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', html))
        sent |= re.findall(r'type="radio" name="([^"]+)" value="(\w+)" checked', html)
        sent |= re.findall(rf'id="{button}"[^>]* name="(action)" value="(\w+)"', html)
        return sent | {f"region:{field}": region for field, region in regions.items()}

    def send(self, form):
        self.page = self.client.post(reverse("vote", args=self.place), form)

    def press(self, button, **regions):
        self.send(self.filled(button, **regions))

    def history(self):
        return self.client.get(reverse("vote-history", args=self.place)).text


@pytest.fixture
def kim(make_campaign, join):
    return join(make_campaign(documents=3, votes_per_document=1), "kim")[0]


@pytest.fixture
def screen(kim, signed_in):
    return Screen(signed_in(kim.account), kim)


def test_undo_while_changing_leaves_other_documents_alone(kim, screen, vote):
    first, second = vote(kim, diet="positive"), vote(kim, diet="boundary")
    screen.change(first)
    screen.press("undo")
    assert diet_votes() == {second.document: "boundary"}
    assert screen.page.context["turn"].question.document == first.document


def test_skip_while_changing_gives_the_document_to_someone_else(kim, screen, vote, join):
    first = vote(kim, diet="positive")
    screen.change(first)
    screen.press("skip")
    assert (diet_votes(), turn_of(kim).voted) == ({}, 0)
    assert turn_of(*join(kim.campaign, "lee")).question.document == first.document


@pytest.mark.parametrize(
    ("button", "answer"), [("cast", {"diet": "boundary"}), ("cast", {}), ("skip", {})], ids=["new", "same", "skip"]
)
def test_undo_after_a_change_brings_back_the_answer_before_it(kim, screen, vote, button, answer):
    first = vote(kim, diet="positive")
    screen.change(first)
    screen.press(button, **answer)
    screen.press("undo")
    turn = screen.page.context["turn"]
    assert diet_votes() == {first.document: "positive"}
    assert (turn.question.document, turn.question.regions["diet"], turn.voted) == (first.document, "positive", 1)


def test_a_change_and_its_undo_count_once_when_sent_twice(kim, screen, vote):
    first = vote(kim, diet="positive")
    screen.change(first)
    for button, answer in [("cast", {"diet": "boundary"}), ("undo", {})]:
        form = screen.filled(button, **answer)
        screen.send(form)
        screen.send(form)
    assert diet_votes() == {first.document: "positive"}
    screen.press("undo")
    assert diet_votes() == {}


def test_a_change_that_is_refused_shows_the_same_document_again(kim, screen, vote, add_rows):
    first = vote(kim)
    screen.change(first)
    add_rows(kim.campaign.dataset, posts=[{"id": first.document, "user": "ann", "text": "Edited"}])
    screen.press("cast", diet="positive")
    assert screen.page.context["turn"].question.text == "Edited"


@settings(max_examples=20)
@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from(["positive", "boundary", "skip", "undo"])), max_size=12))
def test_the_latest_answer_that_was_not_undone_counts_in_whichever_campaign(make_campaign, join, steps):
    with transaction.atomic():
        first = make_campaign(documents=1)
        kims = [join(campaign, "kim")[0] for campaign in (first, make_campaign(dataset=first.dataset))]
        questions = [turn_of(kim).question for kim in kims]
        answers = [[], []]  # in each campaign, the time and the region of every step not undone
        for time, (which, step) in enumerate(steps):
            kim, question, own = kims[which], questions[which], answers[which]
            standing = own[-1][1] if own else None
            if step == "undo":
                queue.undo(kim, question.entry)
                del own[-1:]
            elif step == "skip" and standing:
                queue.withdraw(kim, question.entry)
                own.append((time, None))
            elif step not in ("skip", standing):
                queue.cast(kim, question.entry, question.regions | {"diet": step}, question.text_digest)
                own[:] = [*(own if standing else own[:-1]), (time, step)]
            latest = sorted(own[-1] for own in answers if own and own[-1][1])
            assert list(diet_votes().values()) == [region for _, region in latest[-1:]]
        first.dataset.refresh_from_db()
        assert first.dataset.counts["field_votes"] == FieldVote.objects.count()
        transaction.set_rollback(True)


@pytest.mark.parametrize("lapse", ["text", "fields", "replaced"])
def test_the_history_shows_only_answers_that_count(kim, screen, vote, add_rows, make_campaign, join, api, lapse):
    dataset, document = kim.campaign.dataset, vote(kim, diet="positive").document
    assert "Diet · Positive" in screen.history()
    if lapse == "text":
        add_rows(dataset, posts=[{"id": document, "user": "ann", "text": "Edited"}])
    elif lapse == "fields":
        add_rows(dataset, fields={"name": ["pets"]})
    else:
        assert vote(*join(make_campaign(dataset=dataset), "kim"), diet="boundary").document == document
    assert "Diet · Positive" not in screen.history()
    assert "In no field" not in screen.history()
    assert "no longer count" in screen.history()
    [ballot] = api(kim.account, dataset).get(reverse("api-ballots", args=screen.place)).json()["results"]
    assert ("diet" in ballot["regions"], ballot["lapsed"]) == (False, lapse)


def test_a_skipped_ballot_lists_no_answers(kim, vote, api):
    entry = vote(kim, diet="positive").entry
    queue.undo(kim, entry)
    queue.skip(kim, entry)
    listed = api(kim.account, kim.campaign.dataset).get(reverse("api-ballots", args=["town", kim.campaign_id]))
    assert listed.json()["results"][0]["regions"] == {}
