"""Secrets planted in a dataset are searched for in every answer to each role."""

import pandas as pd
import pytest

from scoring.methods.registry import TASKS
from scoring.task_settings import update_params
from socialrec.datasets.models import Dataset
from tests.access.addresses import addresses
from tests.access.catalogue import REFUSE_UNKNOWN_PARAMETERS
from tests.access.test_walk import visit

ATTRIBUTE, MESSAGE, VOTER = "secret-creed", "secret-message", "secret-voter"
DEED, VISIT = "secret-deed", "secret-session"
# Somebody with no link to anyone, who has the same items as everyone else.
BUYER, RATER = "secret-buyer", "secret-rater"
# These list people as such, which tells nothing of what they have.
DIRECTORIES = {"people", "api-table-users", "api-search", "person-search"}


@pytest.fixture
def planted(make_dataset, generated_tables, score):
    tables = dict(generated_tables)
    users, ratings, interactions = tables["users"], tables["ratings"], tables["interactions"]
    creeds = [f"{ATTRIBUTE}-{number % 4}" for number in range(len(users))]
    tables["users"] = users.assign(religion=creeds, wanted_religion=creeds)
    has_text = interactions["text"].fillna("") != ""
    tables["interactions"] = interactions.assign(text=interactions["text"].mask(has_text, f"football {MESSAGE}"))
    tables["field_votes"] = tables["field_votes"].assign(voter=VOTER + tables["field_votes"]["voter"])
    popular = ratings["item"].value_counts().index[:15]
    strangers = [
        pd.DataFrame({"user": BUYER, "item": popular}),
        pd.DataFrame({"user": RATER, "item": popular, "rating": 5}),
    ]
    tables["ratings"] = pd.concat([ratings, *strangers])
    deeds = {"user": ratings["user"].mode()[0], "item": popular[0], "type": [DEED, "play"], "session": VISIT}
    dataset = make_dataset(**tables, events=deeds)
    update_params(dataset, "matches", pairs=[{"wants": "wanted_religion", "offers": "religion"}])
    for task in TASKS.values():
        for method in task.usual_methods:
            score(dataset, task.name, method)
    return addresses(dataset, person=ratings["user"].mode()[0], item=popular[0], task="matches")


def everything_shown(site, browser, program, person):
    """By address and method, the text of each answer."""
    shown = {}
    methods = sorted({method for task in TASKS.values() for method in task.usual_methods})
    # A link to score friends is its person's own secret, whoever opens it.
    for address in (address for address in site if address.name != "score-friends"):
        client = program if address.is_api else browser
        takes_method = "person" in address.arguments or "rules" in address.name or "influenc" in address.name
        for method in ["", *methods] if takes_method else [""]:
            limit = "&limit=500" if address.is_api else ""
            search = "" if address.name in REFUSE_UNKNOWN_PARAMETERS else "q=a"
            answer = visit(client, "get", f"{address.path()}?{search}&method={method}{limit}".replace("&method=&", "&"))
            if answer.status_code == 200 and not answer.streaming:
                shown[address.name, method] = answer.text
    for task, name in {"ties": "friends", "items": "items", "matches": "matches"}.items():
        for method in TASKS[task].usual_methods:
            asked = {"users": [person], "method": method, "limit": 100}
            shown[f"batch of {name}", method] = program.post(f"/api/v1/datasets/town/lists/{name}/", asked).text
    return shown


def where(shown, secret):
    return {name for (name, _), text in shown.items() if secret in text}


def test_no_answer_to_a_role_holds_what_that_role_may_not_learn(planted, signed_in, api, manager, reader, labeler):
    town = Dataset.objects.get()
    person = next(address.arguments["person"] for address in planted if "person" in address.arguments)

    def shown_to(account, site=planted):
        return everything_shown(site, signed_in(account), api(account, town), person)

    to_manager, to_reader, to_labeler = shown_to(manager), shown_to(reader), shown_to(labeler)
    for secret in (ATTRIBUTE, MESSAGE, VOTER, BUYER, RATER, DEED, VISIT):
        assert where(to_manager, secret), f"{secret} was not planted where it can be found."
    assert {secret: where(to_reader, secret) for secret in (ATTRIBUTE, MESSAGE, VOTER)} == {
        ATTRIBUTE: set(),
        MESSAGE: set(),
        VOTER: set(),
    }
    assert [
        (secret, found) for secret in (ATTRIBUTE, VOTER, BUYER, RATER) if (found := where(to_labeler, secret))
    ] == []
    for shown in (to_reader, to_labeler):
        assert where(shown, DEED) | where(shown, VISIT) == set()
    of_items = {name for name, _ in to_reader if "item" in name or "rating" in name} - DIRECTORIES
    assert where(to_reader, BUYER) & of_items == set()
    assert where(to_reader, RATER) & {"api-items", "person-items", "batch of items"} == set()

    Dataset.objects.update(reasons_name_people=False)
    item_addresses = [address for address in planted if address.name in of_items]
    assert where(shown_to(reader, item_addresses), RATER) & of_items == set()


def test_a_manager_can_let_readers_see_who_bought(make_dataset, api, reader):
    town = make_dataset(ratings={"user": ["ann", "bo"], "item": "tea", "rating": [5, None]})

    def raters():
        answer = api(reader, town).get("/api/v1/datasets/town/ratings/")
        return [row["user"] for row in answer.json()["results"]] if answer.status_code == 200 else answer.status_code

    assert raters() == ["ann"]
    Dataset.objects.update(reasons_name_buyers=True)
    assert raters() == ["ann", "bo"]
    Dataset.objects.update(reasons_name_people=False)
    assert raters() == 403


def test_a_reader_gets_people_without_their_profiles(make_dataset, api, reader, manager):
    town = make_dataset(users={"id": ["ann"], "name": "Ann", "city": "York"})
    [for_reader], [for_manager] = (
        api(account, town).get("/api/v1/datasets/town/users/").json()["results"] for account in (reader, manager)
    )
    assert for_manager == for_reader | {"city": "York"}
    assert "city" not in for_reader


def test_a_count_of_plays_is_no_rating_to_show_a_reader(make_dataset, api, reader):
    town = make_dataset(ratings={"user": list("abcdef"), "item": "song", "rating": [1, 1, 2, 1, 3, 240]})
    assert api(reader, town).get("/api/v1/datasets/town/ratings/").json()["results"] == []
