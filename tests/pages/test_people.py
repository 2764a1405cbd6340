import pytest
from django.urls import reverse
from django.utils.html import escape
from pytest_django.asserts import assertContains, assertNotContains

PEOPLE, ANN = "/datasets/town/people/", "/datasets/town/people/ann/"


@pytest.fixture
def circle(make_dataset, score):
    """Ann has written once to friend 1, twice to friend 2, and so on up to friend 30."""
    friends = [f"f{number:02}" for number in range(1, 31)]
    dataset = make_dataset(
        users=[{"id": "ann", "name": "<b>Ann</b>", "items": "a private hobby"}],
        interactions={"user": "ann", "to_user": friends, "type": "message", "count": range(1, 31)},
    )
    score(dataset, "ties", "count")
    return dataset


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("7", ["7", "007"]),
        ("zola émile", ["007"]),
        ("张", ["x"]),
        ("%", ["y"]),
        ("nobody", []),
        ("", ["007", "7", "x", "y"]),
    ],
)
def test_search_finds_every_word_and_puts_an_exact_id_first(make_dataset, signed_in, reader, query, ids):
    make_dataset(users={"id": ["007", "7", "x", "y"], "name": ["Émile Zola", "Bo", "张三", "100%"]})
    assert [person.key for person in signed_in(reader).get(PEOPLE, {"q": query}).context["page"].rows] == ids


@pytest.mark.parametrize("page", ["0", "-1", "x", "9" * 5000, "99999999999999999999", "²"])
def test_a_senseless_page_number_is_no_error(circle, signed_in, reader, page):
    for address in (PEOPLE, f"{ANN}friends/"):
        assert signed_in(reader).get(address, {"page": page}).status_code == 200


def test_any_id_has_its_pages(make_dataset, score, signed_in, reader):
    ids = ["a/b", "a.json", "007", "张三", "..", "50%", "a?b#c", "a/friends"]
    score(make_dataset(friendships={"user": "hub", "friend": ids}), "ties", "count")
    client = signed_in(reader)
    for person in ids:
        page = client.get(reverse("person-friends", args=["town", person]))
        assert [row["id"] for row in page.context["panel"].page.rows] == ["hub"]
        assertContains(page, 'aria-current="page">Friends<')


def test_the_pages_of_a_list_equal_the_api(circle, signed_in, api, reader):
    pages = [signed_in(reader).get(f"{ANN}friends/", {"page": number}).context["panel"].page for number in (1, 2)]
    served = api(reader, circle).get("/api/v1/datasets/town/users/ann/friends/?limit=30").json()["results"]
    assert [row["id"] for page in pages for row in page.rows] == [row["id"] for row in served]
    assert (served[0]["id"], pages[0].has_next, pages[1].has_next) == ("f30", True, False)


def test_a_method_with_no_run_offers_to_score_it(circle, signed_in, manager, reader):
    assertContains(signed_in(manager).get(ANN, {"friends": "afp-ih-2"}), 'name="method" value="afp-ih-2"')
    assertContains(signed_in(reader).get(ANN, {"friends": "afp-ih-2"}), "Ask a manager")
    assert signed_in(reader).get(ANN, {"friends": "tea"}).status_code == 404


def test_only_managers_see_a_profile_and_a_name_stays_text(circle, signed_in, manager, reader):
    assertContains(signed_in(manager).get(ANN), "a private hobby")
    page = signed_in(reader).get(ANN)
    assertNotContains(page, "a private hobby")
    assertNotContains(page, "<b>Ann")
    assertContains(page, "&lt;b&gt;Ann")


def test_a_long_directory_begins_with_those_who_have_the_most_friends(circle, add_rows, score, signed_in, reader):
    add_rows(circle, interactions={"user": "f30", "to_user": ["f28", "f29"], "type": "like"})
    score(circle, "ties", "count")
    client = signed_in(reader)
    assert [person.key for person in client.get(PEOPLE).context["connected"][:2]] == ["ann", "f30"]
    assert client.get(PEOPLE, {"q": "f"}).context["connected"] == []


def test_an_empty_list_gives_that_persons_own_cause(make_dataset, score, signed_in, api, manager):
    users = {"id": ["ann", "bo", "cy"], "wants": "sql", "offers": "sql", "role": ["", "mentor", "mentee"]}
    dataset = make_dataset(users=users)
    client, base = api(manager, dataset), "/api/v1/datasets/town"
    client.patch(f"{base}/matches/settings/", {"pairs": [{"wants": "wants", "offers": "offers"}], "differ": ["role"]})
    score(dataset, "matches")
    page = signed_in(manager).get(f"{ANN}matches/")
    assertNotContains(page, "Import more")
    cause = client.get(f"{base}/users/ann/matches/").json()["why_empty"]
    assert "role" in cause
    assertContains(page, escape(cause))
