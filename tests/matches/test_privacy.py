"""What lists, predictions and rules must not give away."""

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

from recommendations.cursors import Cursor
from scoring.evaluation.records import EVALUATE_TASK
from scoring.task_settings import params_of, update_params
from socialrec.jobs.waiting import run_and_wait
from tests.matches.worlds import contacts, people, planted

API = "/api/v1/datasets/town"
RATE_METHODS = ["acceptance", "item-cf", "rules-sr", "rules-sa", "rules-ra"]


def reasons_of(client, person, method):
    rows = client.get(f"{API}/users/{person}/matches/?method={method}&limit=50").json()["results"]
    assert rows
    return [reason for row in rows for reason in row["reasons"]]


def test_pairing_a_sensitive_attribute_does_not_let_reasons_name_it(make_dataset, score, api, reader):
    dataset = make_dataset(users=people(ann={"religion": "Quaker"}, bo={"religion": "Quaker"}, cy={"religion": "Jain"}))
    update_params(dataset, "matches", pairs=[{"wants": "religion", "offers": "religion"}])
    score(dataset, "matches", "auto")
    assert "Quaker" not in str(reasons_of(api(reader, dataset), "ann", "auto"))
    update_params(dataset, "matches", attributes={"religion": True})
    assert "Quaker" in str(reasons_of(api(reader, dataset), "ann", "auto"))


@pytest.mark.parametrize("column", ["gender", "Gender identity", "g"])
@pytest.mark.parametrize("method", ["auto", "rules-sr"])
def test_no_reason_names_a_gender(make_dataset, score, api, reader, method, column):
    tables = planted(200, 4000)
    genders = {"engineer": "male", "teacher": "female", "nurse": "agender", "cook": "genderfluid"}
    users = tables["users"].replace(genders).rename(columns={"job": column})
    dataset = make_dataset(**tables | {"users": users})
    score(dataset, "matches", method)
    for person in users.groupby(column)["id"].first():
        said = str(reasons_of(api(reader, dataset), person, method))
        assert not any(gender in said for gender in genders.values())


def test_no_reason_names_whom_a_person_contacted(make_dataset, score, api, reader):
    rows = contacts(("me", "crush", ""), ("p", "crush", "negative"), ("p", "z", "positive"))
    dataset = make_dataset(contacts=rows, friendships=[{"user": "me", "friend": "crush"}])
    score(dataset, "matches", "item-cf")
    assert "crush" not in str(reasons_of(api(reader, dataset), "me", "item-cf"))


@pytest.mark.parametrize("method", RATE_METHODS)
def test_only_a_manager_gets_reply_rates_in_lists(make_dataset, score, api, reader, manager, method):
    dataset = make_dataset(**planted(120, 1500))
    add = {"users": ["new"], "limit": 200, "method": method}
    score(dataset, "matches", method)
    api(manager, dataset).post(f"{API}/users/", {"id": "new"})

    def batch(account):
        return api(account, dataset).post(f"{API}/lists/matches/", add).json()["results"][0]["results"]

    assert len({row["score"] for row in batch(manager)}) > 20
    assert {row["score"] for row in batch(reader)} == {0}
    assert [row["id"] for row in batch(reader)] == [row["id"] for row in batch(manager)]


def test_a_reader_pages_through_a_list_whose_cursors_hold_no_rate(make_dataset, score, api, reader, manager):
    dataset = make_dataset(**planted(120, 1500))
    score(dataset, "matches", "acceptance")
    client, address, seen = api(reader, dataset), f"{API}/users/0000/matches/?limit=20", []
    while address:
        page = client.get(address).json()
        seen += [(row["id"], row["score"]) for row in page["results"]]
        if address := page["next"]:
            assert Cursor.decode(address.split("cursor=")[1].split("&")[0]).score == 0
    everyone = api(manager, dataset).get(f"{API}/users/0000/matches/?limit=200").json()["results"]
    assert seen == [(row["id"], 0) for row in everyone]


@pytest.mark.parametrize("method", RATE_METHODS)
def test_only_a_manager_gets_reply_rates_in_predictions(make_dataset, score, api, reader, manager, method):
    dataset = make_dataset(**planted(60, 600))
    score(dataset, "matches", method)
    asked = {"task": "matches", "method": method, "pairs": [{"user": "x", "candidate": f"{n:04}"} for n in range(60)]}

    def answers(account):
        rows = api(account, dataset).post(f"{API}/predictions/", asked).json()["results"]
        return {(row["score"], row["reply_probability"]) for row in rows}

    assert len(answers(manager)) > 10
    assert answers(reader) == {(0, None)}


def test_the_rules_give_a_reader_no_rate_of_a_few_people(make_dataset, score, api, signed_in, reader, manager):
    jobs = np.array(["astronaut", "pilot", *["pilot"] * 8, *["cook"] * 190])
    ids = [f"{n:03}" for n in range(200)]
    rows = [(cook, "000", "positive") for cook in ids[10:]]
    rows += [(cook, "001", "positive" if n % 4 == 0 else "negative") for n, cook in enumerate(ids[10:])]
    rows += [
        (one, other, "negative") for step in (1, 2) for one, other in zip(ids[10:], ids[10 + step :], strict=False)
    ]
    dataset = make_dataset(users=pd.DataFrame({"id": ids, "job": jobs}), contacts=contacts(*rows))
    score(dataset, "matches", "rules-sr")

    def seen_by(account):
        client = api(account, dataset)
        pages = [signed_in(account).get("/datasets/town/matches/"), client.get(f"{API}/users/199/matches/")]
        return "".join(
            page.text for page in [*pages, *(client.get(f"{API}/matches/{n}/") for n in ("rules", "tables"))]
        )

    assert "job is astronaut" in seen_by(manager)
    assert "astronaut" not in seen_by(reader)
    (table,) = api(reader, dataset).get(f"{API}/matches/tables/").json()["results"]
    assert (table["values"], table["success_rates"][0]) == (["cook", "pilot"], [0, None])


def test_the_rules_give_a_reader_no_rate_of_one_sender(make_dataset, score, api, reader, manager):
    jobs = ["astronaut", *["pilot"] * 200, *["cook"] * 200]
    ids = [f"{n:03}" for n in range(len(jobs))]
    rows = [("000", other, "positive" if other <= "200" else "negative") for other in ids[1:]]
    dataset = make_dataset(users=pd.DataFrame({"id": ids, "job": jobs}), contacts=contacts(*rows))
    score(dataset, "matches", "rules-sr")
    assert "astronaut" in api(manager, dataset).get(f"{API}/matches/rules/").text
    assert "astronaut" not in api(reader, dataset).get(f"{API}/matches/rules/").text


def test_the_notes_of_a_run_name_no_private_column(make_dataset, score, api, signed_in, reader):
    rows = contacts(("ann", "bo", "positive"))
    dataset = make_dataset(users=people(ann={"hiv": "yes", "sought_hiv": "maybe"}, bo={"hiv": "no"}), contacts=rows)
    update_params(dataset, "matches", wishes=[{"attribute": "hiv", "column": "sought_hiv"}])
    score(dataset, "matches", "acceptance")
    answers = [api(reader, dataset).get(f"{API}/{path}/") for path in ("runs", "tasks/matches", "users/bo/matches")]
    for answer in [*answers, signed_in(reader).get("/datasets/town/")]:
        assert "fits nobody" in answer.text
        assert "sought_hiv" not in answer.text


def test_only_a_manager_reads_why_an_evaluation_left_a_method_out(make_dataset, api, signed_in, reader, manager):
    dataset = make_dataset(**planted(120, 1500))
    update_params(dataset, "matches", agree=["creed"])
    run_and_wait(EVALUATE_TASK, dataset, "Evaluate", {"task": "matches"})

    def seen_by(account):
        page = signed_in(account).get(reverse("evaluation-task", args=["town", "matches"]))
        assert "is left out." in page.text
        return ["creed" in answer.text for answer in (page, api(account, dataset).get(f"{API}/evaluations/"))]

    assert (seen_by(manager), seen_by(reader)) == ([True, True], [False, False])


@pytest.mark.parametrize(
    ("path", "body"), [("matches/settings", {"wishes": []}), ("tasks/matches", {"params": {"wishes": []}})]
)
def test_dropping_a_wish_by_either_endpoint_keeps_its_column_private(make_dataset, api, manager, path, body):
    dataset = make_dataset(users=people(ann={"job": "cook", "hopes": "pilot"}, bo={"job": "pilot"}))
    update_params(dataset, "matches", wishes=[{"attribute": "job", "column": "hopes"}])
    assert api(manager, dataset).patch(f"{API}/{path}/", body).status_code == 200
    assert params_of(dataset, "matches")["attributes"] == {"hopes": False}
