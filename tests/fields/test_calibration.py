import pandas as pd
import pytest
from django.urls import reverse
from playwright.sync_api import expect

from labeling.models import Campaign
from scoring.task_settings import params_of, update_params
from socialrec.jobs.models import Job
from socialrec.jobs.queue import create
from socialrec.jobs.waiting import run_here
from tests.browser import assert_accessible
from tests.fields.models import posts

PAGE, ENDPOINT = (reverse(name, args=["town"]) for name in ("calibration", "api-calibration"))


def votes(regions):
    return [
        {"document": f"{number:05}", "voter": "vi", "field": "diet", "region": region}
        for number, region in enumerate(regions)
    ]


@pytest.fixture
def voted(make_dataset):
    """Voters count “dinner football hotel hotel” as diet, which the paper's thresholds do not."""
    texts = ["dinner football hotel hotel", "football"] * 15
    return make_dataset(posts=posts(texts), field_votes=votes(["positive", "negative"] * 15))


def calibrate(client):
    answer = client.post(ENDPOINT)
    assert answer.status_code == 202
    run_here(Job.objects.get(pk=answer.json()["id"]))
    return client.get(ENDPOINT).json()


def test_later_runs_use_and_record_the_result(town, api, manager, score):
    update_params(town, "ties", weights=[0, 1, 0])  # Common friends alone, which the search can beat.
    score(town, "ties", "afp-ih")
    found = calibrate(api(manager, town))
    thresholds, weights = found["thresholds"], found["weights"]
    assert (len(thresholds["search"]["grid"]), len(weights["search"]["grid"])) == (55, 66)
    assert weights["in_use"] == weights["search"]["after"]["setting"] != weights["search"]["before"]["setting"]
    assert weights["awaits_scoring"]

    assert score(town, "ties", "afp-ih").params["weights"] == weights["in_use"]
    run = score(town, "fields", "three-way")
    assert [run.params["alpha"], run.report["beta"]] == thresholds["search"]["after"]["setting"]
    assert not api(manager, town).get(ENDPOINT).json()["weights"]["awaits_scoring"]


def test_one_kind_of_label_is_enough_for_its_half(voted, api, manager):
    found = calibrate(api(manager, voted))
    search = found["thresholds"]["search"]
    assert (search["before"]["quality"], search["after"]["quality"]) == (0.5, 1)
    assert found["weights"]["search"] is None
    assert found["weights"]["needs"] == "Import interactions, friendships or follows."
    assert params_of(voted, "ties") == {}


def test_thresholds_that_do_worse_on_held_out_votes_are_not_used(make_dataset, api, signed_in, manager, score):
    """The searched votes ask for a lower alpha, under which every held-out negative would turn positive."""
    regions = pd.Series(["positive", "negative"] * 15)
    held_out = (regions == "positive").sample(frac=1, random_state=0).sort_values(kind="stable").index[::3]
    mixed = "dinner football hotel hotel"
    texts = regions.map({"positive": mixed, "negative": "football"})
    texts[held_out] = regions[held_out].map({"positive": "dinner", "negative": mixed})
    dataset = make_dataset(posts=posts(list(texts)), field_votes=votes(regions))
    search = calibrate(api(manager, dataset))["thresholds"]["search"]
    assert (search["before"]["quality"], search["after"]["quality"], search["adopted"]) == (1, 0.5, False)
    assert score(dataset, "fields", "three-way").params["alpha"] == 0.8
    assert "The earlier values were kept" in signed_in(manager).get(PAGE).text


def test_friend_scores_calibrate_a_dataset_with_no_text(make_dataset, generated_tables, api, manager):
    dataset = make_dataset(**{kind: generated_tables[kind] for kind in ("friendships", "tie_scores")})
    found = calibrate(api(manager, dataset))
    assert found["weights"]["search"]["held_out"] >= 2
    assert "15 more positive" in found["thresholds"]["needs"]


def test_too_few_labels_change_nothing_and_say_how_many_more(make_dataset, api, signed_in, manager):
    friendships = [{"user": "ann", "friend": "bo"}]
    dataset = make_dataset(posts=posts(["dinner"]), field_votes=votes(["positive"]), friendships=friendships)
    error = calibrate(api(manager, dataset))["job"]["error"]
    assert "collect 14 more positive and 15 more negative" in error
    assert "ask 6 more" in error
    assert error in signed_in(manager).get(PAGE).text
    assert params_of(dataset, "fields") == {}


def test_a_second_click_joins_the_first(voted, api, manager):
    client = api(manager, voted)
    assert client.post(ENDPOINT).json()["id"] == client.post(ENDPOINT).json()["id"]


def test_the_papers_values_can_be_had_back(voted, api, manager, score):
    defaults = score(voted, "fields", "three-way").params
    update_params(voted, "fields", alpha=0.3, beta=0.1, sentence_tokens=5)
    assert api(manager, voted).delete(ENDPOINT).status_code == 204
    assert params_of(voted, "fields") == defaults | {"sentence_tokens": 5}


def test_a_campaign_gets_the_least_certain_unlabelled_documents_first(make_dataset):
    unsure = "dinner football football football"
    dataset = make_dataset(posts=posts([unsure, "dinner", "?!", unsure]), field_votes=votes(["boundary"]))
    campaign = Campaign.objects.create(dataset=dataset, name="Doubts", selection="uncertain", size=3)
    run_here(create("scoring.prioritise", dataset, "Order", {"campaign": campaign.pk}))
    assert [entry.document for entry in campaign.entries.order_by("position")] == ["00003", "00001", "00002"]


def test_one_click_draws_both_heat_maps(open_page, town, manager):
    page = open_page(manager)
    page.goto(PAGE)
    page.get_by_role("button", name="Calibrate").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    run_here(Job.objects.get())
    expect(page.locator(".heatmaplayer image")).to_have_count(2, timeout=30_000)
    expect(page.get_by_text("that the search did not see")).to_have_count(2)
    assert_accessible(page)
