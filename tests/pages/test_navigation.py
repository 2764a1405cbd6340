"""The sidebar and a person's tabs offer what the dataset has data for."""

import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains

from recommendations.lists import LISTS
from recommendations.menus import dataset_links, person_links
from scoring.methods.registry import TASKS
from scoring.task_settings import counts_of, update_params
from socialrec.datasets.models import Dataset

ALWAYS = {"Overview", "Import", "Jobs", "Members", "Settings"}
TABLES = {
    "users": [{"id": "a", "wants": "sql"}],
    "events": [{"user": "a", "item": "x", "type": "purchase"}],
    "ratings": [{"user": "a", "item": "x", "rating": 4}],
    "follows": [{"user": "a", "friend": "b"}],
    "interactions": [{"user": "a", "to_user": "b", "type": "like"}],
    "posts": [{"id": "p", "user": "a", "text": "tea"}],
    "contacts": [{"sender": "a", "recipient": "b"}],
}
MEASURED = {"Evaluation", "Placements", "Experiments"}
OF_ITEMS = {"People", "Items", "Trending", "Try a history", *MEASURED}


@pytest.fixture
def asking(rf):
    def asking(path="/", role="manager"):
        request = rf.get(path)
        request.role = role
        return request

    return asking


def titles(links):
    return {link.title for link in links}


@pytest.mark.parametrize(
    ("table", "offered"),
    [
        ("users", {"People", "Match rules", "Programmes"}),
        ("ratings", {*OF_ITEMS, "Influencers"}),
        ("events", {*OF_ITEMS, "Event types"}),
        ("follows", {"People", "Programmes", "Labeling", "Calibration", *MEASURED}),
    ],
)
def test_the_sidebar_follows_the_data_with_no_query(make_dataset, asking, django_assert_num_queries, table, offered):
    dataset = make_dataset(**{table: TABLES[table]})
    with django_assert_num_queries(0):
        assert titles(dataset_links(dataset, asking())) == ALWAYS | offered


@pytest.mark.parametrize("table", TABLES)
def test_a_person_has_the_tab_of_each_list_that_can_be_scored(make_dataset, asking, table):
    dataset = make_dataset(**{table: TABLES[table]})
    tabs = {link.url for link in person_links(dataset, "a", asking())}
    offered = {task for task, (name, _) in LISTS.items() if reverse(f"person-{name}", args=["town", "a"]) in tabs}
    assert offered == {task for task in LISTS if not TASKS[task].needs(counts_of(dataset))}


def test_match_settings_stand_in_for_contacts(make_dataset, asking):
    dataset = make_dataset(users=TABLES["users"], ratings=TABLES["ratings"])
    assert "Matches" not in titles(person_links(dataset, "a", asking()))
    update_params(dataset, "matches", agree=["wants"])
    assert "Matches" in titles(person_links(Dataset.objects.get(), "a", asking()))


def test_an_empty_dataset_keeps_the_open_page_and_a_labelers_only_one(make_dataset, asking):
    dataset = make_dataset()
    assert titles(dataset_links(dataset, asking("/datasets/town/programmes/"))) == {*ALWAYS, "Programmes"}
    assert titles(dataset_links(dataset, asking(role="labeler"))) == {"Labeling"}


def test_the_overview_says_how_to_begin_what_the_sidebar_leaves_out(make_dataset, signed_in, manager):
    make_dataset(ratings=TABLES["ratings"])
    page = signed_in(manager).get("/datasets/town/")
    for name in ("programmes", "event-types", "match-settings"):
        assertContains(page, reverse(name, args=["town"]), count=1)
    assertContains(page, "/api/v1/datasets/town/events/")
