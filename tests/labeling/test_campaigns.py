import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from labeling import queue
from labeling.campaigns import queueing_job
from labeling.links import Address
from labeling.models import Campaign, FieldVote, Voter
from labeling.turns import turn_of
from socialrec.accounts.access import Role, role_of
from socialrec.accounts.models import Membership
from socialrec.jobs.waiting import run_here

FORM = {"name": "Topics", "selection": "sample", "size": 2, "seed": 0, "votes_per_document": 3}
NEWCOMER = {"username": "张三", "password": "plum-blossom-7"}
POST = [{"id": "p", "user": "ann", "text": "Lunch"}]


def queued(campaign):
    return list(campaign.entries.order_by("position").values_list("document", flat=True))


def test_a_seed_always_draws_the_same_sample(make_campaign):
    first = make_campaign(documents=50, selection="sample", size=10, seed=1)
    same, other = (make_campaign(dataset=first.dataset, selection="sample", size=10, seed=seed) for seed in (1, 2))
    assert len(queued(first)) == 10
    assert queued(first) == queued(same) != queued(other)


def test_the_least_certain_are_chosen_by_a_job(make_campaign, join):
    campaign = make_campaign(documents=5, selection="uncertain", size=2)
    assert turn_of(*join(campaign, "kim")).state == "preparing"
    run_here(queueing_job(campaign))
    assert turn_of(Voter.objects.get()).state == "ballot"
    assert len(queued(campaign)) == 2


@pytest.mark.parametrize(("change", "ballots"), [({}, 6), ({"selection": "all"}, 12), ({"size": 900}, 12)])
def test_the_form_says_how_many_ballots_it_makes(make_campaign, manager, signed_in, change, ballots):
    make_campaign(documents=4)
    client, url = signed_in(manager), reverse("campaign-new", args=["town"])
    assert f"{ballots} ballots" in client.get(url, FORM | change, headers={"HX-Request": "true"}).text
    client.post(url, FORM | change)
    assert Campaign.objects.first().ballots_needed == ballots


def test_a_dataset_without_documents_has_no_campaign(make_dataset, manager, signed_in):
    make_dataset()
    assert "nothing to vote on" in signed_in(manager).post(reverse("campaign-new", args=["town"]), FORM).text
    assert not Campaign.objects.exists()


def test_an_invite_makes_a_newcomer_a_labeler(make_campaign):
    campaign = make_campaign()
    assert "Text of p" in Client().post(reverse("join", args=[campaign.invite]), NEWCOMER, follow=True).text
    account = User.objects.get(username="张三")
    assert account.check_password(NEWCOMER["password"])
    assert role_of(account, campaign.dataset) == Role.LABELER


@pytest.mark.parametrize("change", [{"username": "Manager"}, {"username": "crowd-1"}, {"password": "password"}])
def test_a_taken_name_or_a_weak_password_makes_no_account(make_dataset, make_campaign, change):
    votes = [{"document": "p", "voter": "crowd-1", "field": "diet", "region": "positive"}]
    campaign = make_campaign(dataset=make_dataset(posts=POST, field_votes=votes))
    assert Client().post(reverse("join", args=[campaign.invite]), NEWCOMER | change).context["form"].errors
    assert not Voter.objects.exists()


@pytest.mark.parametrize(
    "change",
    [
        {"password": "短"},
        {"password": "password"},
        {"username": "plum-blossom", "password": "plum-blossom"},
        {"username": "张 三"},
        {"username": "manager"},
    ],
)
def test_a_newcomer_is_refused_in_their_own_language(make_campaign, change):
    client = Client(headers={"Accept-Language": "zh-CN"})
    page = client.post(reverse("join", args=[make_campaign().invite]), NEWCOMER | change)
    [refusals] = page.context["form"].errors.values()
    assert not any(refusal.isascii() for refusal in refusals)


def test_a_reader_cannot_join_since_they_see_the_models_answers(make_campaign, reader, signed_in):
    assert "would not be blind" in signed_in(reader).post(reverse("join", args=[make_campaign().invite])).text
    assert not Voter.objects.exists()


def test_a_voter_who_is_made_a_reader_votes_no_more(make_campaign, join, signed_in, api):
    [kim] = join(make_campaign(), "kim")
    Membership.objects.filter(account=kim.account).update(role=Role.READER)
    campaign = ["town", kim.campaign_id]
    assert signed_in(kim.account).get(reverse("vote", args=campaign)).status_code == 403
    assert api(kim.account, kim.campaign.dataset).post(reverse("api-next-ballot", args=campaign)).status_code == 403


def test_a_removed_voter_is_told_so_by_the_invite(make_campaign, join, signed_in):
    [kim] = join(make_campaign(), "kim")
    Membership.objects.filter(account=kim.account).delete()
    assert "has removed you" in signed_in(kim.account).post(reverse("join", args=[kim.campaign.invite])).text


def test_a_replaced_invite_stops_working_and_voters_go_on(make_campaign, join, manager, signed_in):
    campaign = make_campaign()
    [kim] = join(campaign, "kim")
    signed_in(manager).post(reverse("campaign-invite", args=["town", campaign.pk]))
    assert Client().post(reverse("join", args=[campaign.invite]), NEWCOMER).status_code == 404
    assert signed_in(kim.account).get(reverse("vote", args=["town", campaign.pk])).status_code == 200


def test_a_labeler_reaches_only_the_campaigns_that_they_joined(make_campaign, labeler, signed_in, api):
    campaign = make_campaign()
    assert signed_in(labeler).get(reverse("vote", args=["town", campaign.pk])).status_code == 404
    assert api(labeler, campaign.dataset).get(reverse("api-campaigns", args=["town"])).json()["results"] == []


def test_a_new_account_under_an_old_name_does_not_vote_over_the_old_votes(make_campaign, join, vote):
    campaign = make_campaign(documents=1)
    vote(*join(campaign, "kim"))
    User.objects.filter(username="kim").update(username="kim-before")
    vote(*join(campaign, "kim"))
    assert FieldVote.objects.filter(field="diet").count() == 2


@pytest.mark.parametrize("public_url", ["", "http://192.168.1.20:8000"])
def test_the_invite_page_warns_when_its_link_is_local(make_campaign, manager, signed_in, settings, public_url):
    settings.PUBLIC_URL = public_url
    campaign = make_campaign()
    page = signed_in(manager).get(reverse("campaign-invite", args=["town", campaign.pk]), SERVER_NAME="localhost").text
    assert f"{public_url or 'http://localhost'}/join/{campaign.invite}/" in page
    assert 'src="data:image/svg+xml' in page
    assert ("only on this machine" in page) == (not public_url)


def test_every_spelling_of_this_machine_is_local():
    local = ["localhost:8000", "app.localhost", "127.0.0.2", "[::1]:80", "0.0.0.0"]
    assert [host for host in [*local, "10.0.0.1", "example.org"] if Address(f"http://{host}/").local_only] == local


def test_what_a_voter_sees_does_not_depend_on_others_votes_or_on_the_model(
    make_campaign, join, add_rows, score, api, signed_in
):
    campaign = make_campaign(documents=1)
    [kim] = join(campaign, "kim")
    client, browser = api(kim.account, campaign.dataset), signed_in(kim.account)

    def seen():
        page = browser.get(reverse("vote", args=["town", campaign.pk]), headers={"HX-Request": "true"}).text
        lines = [line for line in page.splitlines() if "csrf" not in line]
        return lines, client.post(reverse("api-next-ballot", args=["town", campaign.pk])).json()

    before = seen()
    add_rows(campaign.dataset, field_votes=[{"document": "p0", "voter": "x", "field": "diet", "region": "positive"}])
    score(campaign.dataset, "fields", "three-way")
    assert seen() == before
    for closed in ("field_votes", "labels", "agreement", "runs"):
        assert client.get(f"/api/v1/datasets/town/{closed}/").status_code == 403


def test_a_campaign_runs_over_the_api(make_dataset, manager, api):
    client = api(manager, make_dataset(posts=POST))
    created = client.post(reverse("api-campaigns", args=["town"]), {"name": "Topics", "votes_per_document": 1}).json()
    assert (created["ballots_needed"], created["ballots_cast"]) == (1, 0)
    url = reverse("api-campaign", args=["town", created["id"]])
    question = client.post(url + "next/").json()["question"]
    assert client.post(url + "ballots/", question | {"regions": {"diet": "positive"}}).status_code == 409
    assert client.post(url + "ballots/", question | {"regions": {"diet": "yes"}}).status_code == 400
    assert client.post(url + "ballots/", question).json()["state"] == "finished"
    assert [ballot["document"] for ballot in client.get(url + "ballots/").json()["results"]] == ["p"]
    closed = client.patch(url, {"open": False, "size": 9}).json()
    assert (closed["open"], closed["size"], closed["ballots_cast"]) == (False, 1, 1)
    assert client.post(url + "invite/").json()["invite_url"] != created["invite_url"]
    assert client.delete(url).status_code == 204
    assert FieldVote.objects.count() == 6


def test_a_read_only_token_gets_no_link_that_writes(make_campaign, manager, api):
    dataset = make_campaign().dataset
    api(manager, dataset).post(reverse("api-score-links", args=["town"]), {"person": "ann"})
    client = api(manager, dataset, can_write=False)
    assert client.get(reverse("api-campaigns", args=["town"])).json()["results"][0]["invite_url"] is None
    assert client.get(reverse("api-score-links", args=["town"])).json()["results"][0]["url"] is None


def test_a_number_too_large_for_the_database_is_no_server_error(make_campaign, manager, signed_in):
    campaign, client, huge = make_campaign(), signed_in(manager), 10**30
    for name in ("campaign", "vote", "vote-history", "score-link", "api-campaign", "api-ballots"):
        assert client.get(reverse(name, args=["town", huge])).status_code == 404
    assert client.get(reverse("api-agreement", args=["town"]), {"campaign": huge}).status_code == 404
    assert "Text of p" in client.get(reverse("vote-again", args=["town", campaign.pk, huge])).text
    assert client.post(reverse("vote", args=["town", campaign.pk]), {"entry": huge}).status_code == 400


def test_a_removed_voter_does_not_get_back_through_another_invite(make_campaign, join, manager, signed_in):
    old = make_campaign()
    [kim] = join(old, "kim")
    other, client = make_campaign(dataset=old.dataset), signed_in(kim.account)
    signed_in(manager).post(reverse("member-remove", args=["town", kim.account.memberships.get().pk]))
    assert "has removed you" in client.post(reverse("join", args=[other.invite])).text
    assert client.get(reverse("vote", args=["town", old.pk])).status_code == 404
    signed_in(manager).post(reverse("members", args=["town"]), {"username": "kim", "role": "labeler"})
    assert client.get(reverse("vote", args=["town", old.pk])).status_code == 200


def test_a_skip_that_stalls_a_campaign_is_explained_to_its_voter_and_its_manager(
    make_campaign, join, vote, manager, signed_in, api
):
    campaign = make_campaign(documents=1, votes_per_document=2)
    kim, lee = join(campaign, "kim", "lee")
    place, skipped = ["town", campaign.pk], turn_of(kim).question
    queue.skip(kim, skipped.entry)
    vote(lee)

    def shown(page, account=manager):
        return " ".join(signed_in(account).get(reverse(page, args=place)).text.split())

    assert reverse("vote-again", args=[*place, skipped.entry]) in shown("vote", kim.account)
    assert "1 skipped document" in signed_in(manager).get(reverse("campaigns", args=["town"])).text
    assert api(manager, campaign.dataset).get(reverse("api-campaign", args=place)).json()["skipped_documents"] == 1
    for page in ("campaign", "campaign-invite"):
        assert "Invite 1 more voter" in shown(page)
    [max_] = join(campaign, "max")
    assert "more voter" not in shown("campaign")
    Membership.objects.filter(account=max_.account).delete()
    assert "Invite 1 more voter" in shown("campaign")
    queue.cast(kim, skipped.entry, skipped.regions, skipped.text_digest)
    assert "skipped" not in shown("campaign")


def test_a_decided_row_shows_its_new_label(make_campaign, join, vote, manager, signed_in):
    kim, lee = join(make_campaign(documents=1), "kim", "lee")
    vote(kim, diet="positive")
    question = vote(lee)
    client, url = signed_in(manager), reverse("decide", args=["town"])
    decision = {"document": "p0", "field": "diet", "text_digest": question.text_digest}
    assert "1 negative · boundary by decision" in client.post(url, decision | {"region": "boundary"}).text
    assert "1 negative · tied" in client.post(url, decision | {"region": ""}).text
    FieldVote.objects.all().delete()
    assert "no votes left" in client.post(url, decision | {"region": ""}).text
