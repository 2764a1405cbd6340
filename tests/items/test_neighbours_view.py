import pytest
from playwright.sync_api import expect

from socialrec.datasets.erasing import erase_person
from socialrec.datasets.models import Dataset, Person
from tests.browser import assert_accessible
from tests.items.tables import TABLE_1, ratings

PAGE, ENDPOINT = "/datasets/town/people/4/neighbours/", "/api/v1/datasets/town/users/4/neighbours/"


@pytest.fixture
def paper(make_dataset, score):
    dataset = make_dataset(users={"id": ["3"], "name": ["<b>Cy</b>"]}, follows=TABLE_1, ratings=ratings((1, "x", 4)))
    score(dataset, "items", "srui")
    return dataset


def test_the_endpoint_gives_the_neighbours_and_the_paths_to_the_nearest(paper, api, manager):
    answer = api(manager, paper).get(ENDPOINT).json()
    assert answer["results"][0] == {"id": "6", "name": "6", "hops": 1, "sst": 2.125, "srp": 2.390625}
    assert answer["paths"] == [{"people": ["4", "6"], "weights": [4]}, {"people": list("4326"), "weights": [1, 5, 3]}]


def test_paths_may_arrive_and_keep_within_the_hop_limit(paper, api, manager):
    client = api(manager, paper)
    assert client.get(ENDPOINT, {"neighbour": "1"}).json()["paths"] == [{"people": ["1", "4"], "weights": [2]}]
    assert [path["people"] for path in client.get(ENDPOINT, {"neighbour": "7"}).json()["paths"]] == [list("467")]
    assert client.get(ENDPOINT, {"neighbour": "nobody"}).status_code == 404


def test_the_erased_and_the_blocked_are_neither_listed_nor_on_a_path(paper, api, manager, add_rows):
    erase_person(paper, Person.objects.get(key="2"))
    add_rows(paper, blocks={"user": ["1"], "other": ["4"]})
    answer = api(manager, paper).get(ENDPOINT).json()
    assert [row["id"] for row in answer["results"]] == ["6", "3", "7"]
    assert [path["people"] for path in answer["paths"]] == [["4", "6"]]


def test_a_reader_is_shown_no_stranger(paper, api, signed_in, reader):
    answer = api(reader, paper).get(ENDPOINT).json()
    assert ([row["id"] for row in answer["results"]], answer["unnamed"]) == (["6", "3"], 3)
    assert [path["people"] for path in answer["paths"]] == [["4", "6"]]
    assert api(reader, paper).get(ENDPOINT, {"neighbour": "7"}).status_code == 404
    Dataset.objects.update(reasons_name_people=False)
    assert api(reader, paper).get(ENDPOINT).json()["results"] == []
    assert "Nobody can be named" in signed_in(reader).get(PAGE).text


def test_the_page_says_what_is_missing(make_dataset, score, signed_in, reader):
    dataset, client = make_dataset(ratings=ratings((4, "x", 4))), signed_in(reader)
    assert "Not scored yet" in client.get(PAGE).text
    score(dataset, "items", "srui")
    assert "No neighbours" in client.get(PAGE).text


def test_choosing_a_neighbour_draws_the_paths_to_them(open_page, paper, manager):
    page = open_page(manager)
    page.goto(PAGE)
    page.get_by_role("link", name="2", exact=True).click()
    expect(page.get_by_role("heading", name="Paths to 2")).to_be_visible()
    expect(page.locator(".chart .textpoint")).to_have_text(["4", "2", "<b>Cy</b>"])
    assert_accessible(page)
