from collections import Counter
from itertools import permutations

import pytest
from django.db import connection, transaction
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from hypothesis import given, settings
from hypothesis import strategies as st

from labeling import queue
from labeling.consensus import label_frame
from labeling.models import Ballot, Campaign, FieldVote, Voter
from labeling.turns import turn_of
from socialrec.api.errors import Conflict
from socialrec.datasets.erasing import erase_person
from socialrec.datasets.models import Interaction, Person, Post
from socialrec.datasets.writing import changing


def let_time_pass():
    Ballot.objects.update(changed=F("changed") - queue.HOLD * 2)


def diet_votes():
    return sorted(FieldVote.objects.filter(field="diet").values_list("voter", "region"))


def cast(voter, question, **regions):
    queue.cast(voter, question.entry, question.regions | regions, question.text_digest)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from(["look", "cast", "skip", "undo", "wait"])), max_size=25))
def test_whatever_voters_do_each_document_ends_with_exactly_its_votes(make_campaign, join, vote, steps):
    with transaction.atomic():
        campaign = make_campaign(documents=3, votes_per_document=2)
        voters = join(campaign, "a", "b", "c", "d")
        for who, step in steps:
            turn = turn_of(voters[who])
            if step == "cast" and turn.question:
                cast(voters[who], turn.question)
            elif step == "skip" and turn.question:
                queue.skip(voters[who], turn.question.entry)
            elif step == "undo" and turn.last_entry:
                try:
                    queue.undo(voters[who], turn.last_entry)
                except Conflict:
                    assert Ballot.objects.get(voter=voters[who], entry=turn.last_entry).state == "skipped"
            elif step == "wait":
                let_time_pass()
        for voter in [*voters, *join(campaign, "e", "f")]:
            let_time_pass()
            while turn_of(voter).question:
                vote(voter)
        assert Counter(FieldVote.objects.values_list("document", flat=True)) == {"p0": 12, "p1": 12, "p2": 12}
        assert turn_of(voters[0]).ballots_cast == 6
        campaign.dataset.refresh_from_db()
        assert campaign.dataset.counts["field_votes"] == 36
        transaction.set_rollback(True)


def test_others_holding_the_rest_is_told_apart_from_finished(make_campaign, join, vote):
    kim, lee = join(make_campaign(documents=1, votes_per_document=1), "kim", "lee")
    turn_of(kim)
    assert turn_of(lee).state == "waiting"
    vote(kim)
    assert turn_of(lee).state == "finished"


def test_an_abandoned_document_returns_even_to_someone_who_has_passed_it(make_campaign, join, vote):
    kim, lee = join(make_campaign(documents=2, votes_per_document=1), "kim", "lee")
    abandoned = turn_of(kim).question
    vote(lee)
    let_time_pass()
    assert vote(lee).document == abandoned.document
    with pytest.raises(Conflict, match="gone to other voters"):
        cast(kim, abandoned)
    assert diet_votes() == [("lee", "negative")] * 2


def test_a_late_vote_counts_while_a_seat_is_free(make_campaign, join, vote):
    kim, lee = join(make_campaign(documents=1, votes_per_document=2), "kim", "lee")
    late = turn_of(kim).question
    let_time_pass()
    vote(lee)
    cast(kim, late, diet="positive")
    assert diet_votes() == [("kim", "positive"), ("lee", "negative")]


def test_a_double_submit_counts_once(make_campaign, join, vote):
    [kim] = join(make_campaign(), "kim")
    question = vote(kim, diet="positive")
    cast(kim, question, diet="positive")
    queue.skip(kim, question.entry)
    assert diet_votes() == [("kim", "positive")]
    assert turn_of(kim).voted == 1


def test_undo_withdraws_the_vote_and_shows_the_answer_again(make_campaign, join, vote):
    [kim] = join(make_campaign(), "kim")
    question = vote(kim, diet="boundary")
    turn_of(kim)
    queue.undo(kim, question.entry)
    queue.undo(kim, question.entry)
    again = turn_of(kim)
    assert (again.question.entry, again.question.regions["diet"], again.voted) == (question.entry, "boundary", 0)
    assert diet_votes() == []


def test_undo_puts_back_the_vote_of_an_earlier_campaign(make_campaign, join, vote):
    first = make_campaign(documents=1)
    vote(*join(first, "kim"), diet="positive")
    [kim] = join(make_campaign(dataset=first.dataset), "kim")
    question = vote(kim, diet="boundary")
    assert diet_votes() == [("kim", "boundary")]
    queue.undo(kim, question.entry)
    assert diet_votes() == [("kim", "positive")]


@pytest.mark.parametrize(
    "edit", [{"posts": [{"id": "p0", "user": "ann", "text": "Edited"}]}, {"fields": {"name": ["diet", "pets"]}}]
)
def test_a_vote_on_what_has_since_been_edited_is_refused(make_campaign, join, add_rows, edit):
    campaign = make_campaign(documents=1)
    [kim] = join(campaign, "kim")
    question = turn_of(kim).question
    add_rows(campaign.dataset, **edit)
    with pytest.raises(Conflict, match="changed while you were reading"):
        cast(kim, question)
    assert diet_votes() == []


def test_a_closed_campaign_takes_no_vote(make_campaign, join):
    [kim] = join(make_campaign(), "kim")
    question = turn_of(kim).question
    Campaign.objects.update(open=False)
    with pytest.raises(Conflict, match="closed"):
        cast(kim, question)
    assert turn_of(Voter.objects.get()).state == "closed"


def test_documents_that_are_gone_leave_the_queue_and_its_totals(make_campaign, join, vote):
    campaign = make_campaign(documents=4, votes_per_document=1)
    [kim] = join(campaign, "kim")
    first = vote(kim).document
    with changing(campaign.dataset):
        Post.objects.exclude(key=first).delete()
    turn = turn_of(kim)
    assert (turn.state, turn.ballots_cast, turn.ballots_needed) == ("finished", 1, 1)
    erase_person(campaign.dataset, Person.objects.get())
    turn = turn_of(Voter.objects.get())
    assert (turn.state, turn.voted, turn.ballots_needed) == ("finished", 0, 0)


def test_votes_outlive_a_rescore_their_voter_and_their_campaign(make_campaign, join, vote, score):
    campaign = make_campaign(documents=1)
    [kim] = join(campaign, "kim")
    vote(kim, diet="positive")
    score(campaign.dataset, "fields", "three-way")
    kim.account.delete()
    campaign.delete()
    assert diet_votes() == [("kim", "positive")]
    assert len(label_frame(campaign.dataset)) == 6


def test_the_queries_of_save_and_next_do_not_grow(make_campaign, join, signed_in):
    [kim] = join(make_campaign(documents=30), "kim")
    client, url = signed_in(kim.account), f"/datasets/town/labeling/{kim.campaign_id}/vote/"
    response, counts = client.get(url), set()
    for _ in range(25):
        question = response.context["turn"].question
        sent = {"entry": question.entry, "text_digest": question.text_digest}
        with CaptureQueriesContext(connection) as queries:
            response = client.post(url, sent | {f"region:{field}": "negative" for field in question.regions})
        counts.add(len(queries))
    assert response.context["turn"].voted == 25
    assert len(counts) == 1
    assert counts.pop() <= 34


@pytest.mark.parametrize("undone", list(permutations(range(3))))
def test_with_campaigns_on_one_document_the_latest_standing_ballot_counts(make_campaign, join, vote, add_rows, undone):
    dataset = make_campaign(documents=1).dataset
    add_rows(dataset, field_votes=[{"document": "p0", "voter": "kim", "field": "diet", "region": "boundary"}])
    kims = [join(make_campaign(dataset=dataset), "kim")[0] for _ in range(3)]
    questions = [vote(kim, diet=region) for kim, region in zip(kims, ["negative", "boundary", "negative"], strict=True)]
    queue.undo(kims[0], questions[0].entry)
    cast(kims[0], questions[0], diet="positive")
    standing = {"imported": "boundary", 1: "boundary", 2: "negative", 0: "positive"}
    for number in undone:
        queue.undo(kims[number], questions[number].entry)
        del standing[number]
        assert diet_votes() == [("kim", [*standing.values()][-1])]
    dataset.refresh_from_db()
    assert dataset.counts["field_votes"] == FieldVote.objects.count() == 1


def test_a_held_comment_that_loses_its_text_leaves_the_queue(make_dataset, make_campaign, join, vote):
    comments = {"id": ["c", "d"], "user": "bo", "to_user": "ann", "type": "comment", "text": "Tasty"}
    campaign = make_campaign(dataset=make_dataset(interactions=comments))
    [kim] = join(campaign, "kim")
    turn_of(kim)
    with changing(campaign.dataset):
        Interaction.objects.update(text="")
    turn = turn_of(kim)
    assert (turn.state, turn.ballots_needed) == ("finished", 0)


def test_a_late_skip_is_not_shown_again_and_its_later_vote_sets_no_pace(make_campaign, join):
    kim, lee = join(make_campaign(documents=1), "kim", "lee")
    late = turn_of(kim).question
    let_time_pass()
    turn_of(lee)
    queue.skip(kim, late.entry)
    assert turn_of(kim).state == "finished"
    cast(kim, late)
    assert (kim.ballots.get().seconds, kim.campaign.entries.get().seats) == (None, 3)
