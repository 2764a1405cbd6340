import pytest
from django.urls import reverse
from playwright.sync_api import expect

from labeling.consensus import label_frame
from scoring.runs.current import SCORE_TASK
from scoring.task_settings import update_params
from socialrec.datasets.documents import DEFAULT_FIELDS, field_names
from socialrec.datasets.models import Field, Post
from socialrec.datasets.writing import changing
from socialrec.jobs.models import Job
from socialrec.jobs.queue import create
from socialrec.jobs.waiting import run_here
from tests.browser import assert_accessible
from tests.fields.models import posts

TEXTS = ["dinner hotel", "dinner <b>cake</b>", "football", "dinner dinner hotel hotel hotel hotel job", "chess"]
VOTES = {
    "00000": ["positive", "positive", "negative"],
    "00001": ["positive", "positive"],
    "00003": ["boundary", "negative"],
}


def url(name, *arguments):
    return reverse(name, args=["town", *arguments])


@pytest.fixture
def dataset(make_dataset):
    votes = [
        {"document": document, "voter": f"voter {number}", "field": "diet", "region": region}
        for document, regions in VOTES.items()
        for number, region in enumerate(regions)
    ]
    return make_dataset(posts=posts(TEXTS), field_votes=votes)


@pytest.fixture
def listed(dataset, api, manager):
    return lambda **query: api(manager, dataset).get(url("api-field-documents", "diet"), query).json()


def test_top_and_boundary_documents_are_those_of_their_regions(dataset, score, listed):
    score(dataset, "fields", "three-way")
    assert [(row["id"], row["region"]) for row in listed()["results"]] == [("00001", "positive"), ("00000", "positive")]
    assert listed(kind="boundary")["results"] == []
    update_params(dataset, "fields", beta=0.5)
    score(dataset, "fields", "three-way")
    assert [(row["id"], row["region"]) for row in listed(kind="boundary")["results"]] == [("00003", "boundary")]


def test_documents_come_in_pages(dataset, score, listed):
    score(dataset, "fields", "three-way")
    first, second = listed(limit=1), listed(limit=1, offset=1)
    assert first["results"] + second["results"] == listed()["results"]
    assert "offset=1" in first["next"]
    assert second["next"] is None


def test_a_document_deleted_since_the_run_is_not_shown_and_does_not_end_the_list(dataset, score, listed):
    score(dataset, "fields", "three-way")
    with changing(dataset):
        Post.objects.filter(key="00001").delete()
    first, second = listed(limit=1), listed(limit=1, offset=1)
    assert "offset=1" in first["next"]
    assert [row["id"] for row in first["results"] + second["results"]] == ["00000"]


def test_disputed_documents_need_no_run(dataset, score, listed):
    outvoted, tied = listed(kind="disputed")["results"]
    assert (tied["id"], tied["consensus"], tied["score"]) == ("00003", None, None)
    assert (outvoted["votes"], outvoted["consensus"]) == ({"positive": 2, "boundary": 0, "negative": 1}, "positive")
    assert listed()["errors"][0]["code"] == "not_scored"
    score(dataset, "fields")
    assert listed(kind="disputed")["results"][0]["region"] == "positive"


def test_readers_see_each_fields_seeds_and_size(dataset, score, api, reader):
    score(dataset, "fields")
    diet = api(reader, dataset).get(url("api-fields"), {"method": "three-way"}).json()["results"][0]
    assert (diet["name"], diet["documents"]) == ("diet", {"positive": 2, "boundary": 0, "negative": 3})
    assert "火锅" in diet["seeds"]


@pytest.mark.parametrize("name", ["games", "add", "a/b <i>", "棋"])
def test_a_new_field_joins_the_default_six_and_is_scored(name, dataset, score, signed_in, manager):
    score(dataset, "fields")
    client = signed_in(manager)
    saved = client.post(url("field-add"), {"name": name, "seeds": "chess，go, chess"}, follow=True)
    assert "appear when the job ends" in saved.text
    dataset.refresh_from_db()
    assert set(field_names(dataset)) == {*DEFAULT_FIELDS, name}
    assert (dataset.counts["fields"], Field.objects.get(name=name).seeds) == (7, "chess go")

    run_here(Job.objects.unfinished().get())
    assert [row["id"] for row in client.get(url("field", name)).context["page"].rows] == ["00004"]
    assert "dinner &lt;b&gt;cake" in client.get(url("field", "diet")).text


def test_a_first_field_can_replace_the_default_six_but_never_ones_own(dataset, signed_in, manager):
    client, url = signed_in(manager), reverse("field-add", args=[dataset.name])
    for name in ("work", "tyres"):
        client.post(url, {"name": name, "alone": "on"})
    dataset.refresh_from_db()
    assert field_names(dataset) == ["tyres", "work"]


def test_dropping_the_default_fields_warns_of_their_votes_before_and_after(dataset, signed_in, manager, reader):
    client = signed_in(manager)
    assert "the 7 votes on diet will be kept, but will no longer count" in client.get(url("field-add")).text
    saved = client.post(url("field-add"), {"name": "tyres", "alone": "on"}, follow=True)
    assert "“diet”, 7 in all, are kept, but no longer count" in saved.text
    assert "7 on “diet”" in client.get(url("fields")).text
    assert "diet" not in signed_in(reader).get(url("fields")).text


def test_a_field_saved_during_the_first_run_is_scored_after_it(dataset, signed_in, manager):
    create(SCORE_TASK, dataset, "Score", {}, status="running")
    signed_in(manager).post(reverse("field-add", args=[dataset.name]), {"name": "tyres"})
    assert Job.objects.get(status="queued").params["task"] == "fields"


def test_the_chosen_method_is_named_and_survives_an_edit(dataset, score, signed_in, manager):
    score(dataset, "fields", "auto")
    client = signed_in(manager)
    unscored = client.get(url("field", "diet"), {"method": "three-way"}).text
    assert 'name="method" value="three-way">Score now' in unscored
    assert f'href="{url("field-edit", "diet")}?method=three-way"' in unscored
    saved = client.post(url("field-edit", "diet") + "?method=three-way", {"name": "diet"})
    assert saved.url == url("field", "diet") + "?method=three-way"


def test_a_name_cannot_be_taken_twice(dataset, signed_in, manager):
    refused = signed_in(manager).post(url("field-edit", "work"), {"name": "Diet"})
    assert refused.context["form"].errors == {"name": ["There is a field of this name already."]}
    assert not Field.objects.exists()


def test_a_rename_sets_votes_aside_and_says_so(dataset, signed_in, manager):
    def rename(old, new):
        answer = signed_in(manager).post(url("field-edit", old), {"name": new}, follow=True)
        dataset.refresh_from_db()
        return answer.text

    assert "7 in all, are kept, but no longer count" in rename("diet", "slimming")
    assert label_frame(dataset).empty
    assert "7 in all, count for this field" in rename("slimming", "diet")
    assert len(label_frame(dataset)) == 2


def test_every_field_but_the_last_can_be_removed(dataset, signed_in, manager):
    client = signed_in(manager)
    answers = [client.post(url("field-remove", name), follow=True) for name in DEFAULT_FIELDS]
    assert "A dataset needs a field" in answers[-1].text
    dataset.refresh_from_db()
    assert field_names(dataset) == ["work"]
    assert client.get(url("field", "diet")).status_code == 404


def test_a_manager_reads_and_edits_a_field_in_the_browser(open_page, dataset, score, manager):
    score(dataset, "fields")
    page = open_page(manager)
    page.goto(url("fields"))
    assert_accessible(page)
    page.get_by_role("link", name="Documents in diet").click()
    page.get_by_role("link", name="Most disputed").click()
    expect(page.get_by_text("Tied")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Seed words").fill("sushi")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("main .chip").get_by_text("sushi")).to_be_visible()
