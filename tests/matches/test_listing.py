import pandas as pd
import pytest

from recommendations.lists import ListReader
from recommendations.records import find_person
from scoring.methods.matches import TASK
from scoring.runs import update_params
from tests.matches.worlds import contacts, people, planted

every_method = pytest.mark.parametrize("method", TASK.methods)


def rows_of(dataset, run, person, limit=100):
    return ListReader(dataset, run).page(find_person(dataset, person), limit).rows


def ids_of(dataset, run, person):
    return {row["id"] for row in rows_of(dataset, run, person)}


@pytest.fixture
def club(make_dataset):
    users = people(
        ann={"gender": "f", "town": "York", "seeks": "men"},
        bea={"gender": "f", "town": "York"},
        carl={"gender": "m", "town": "York"},
        dan={"gender": "m", "town": "Hull"},
        ed={"gender": "m", "town": "york", "seeks": "men"},
    )
    return make_dataset(users=users, contacts=contacts(("bea", "carl", "positive"), ("bea", "dan", "negative")))


@pytest.fixture
def market(make_dataset):
    return make_dataset(**planted(200, 4000))


@every_method
def test_a_contact_a_refusal_a_block_and_a_deactivation_count_on_the_next_read(club, score, add_rows, method):
    run = score(club, "matches", method)
    assert ids_of(club, run, "ann") == {"bea", "carl", "dan", "ed"}
    add_rows(club, contacts=contacts(("ann", "bea", ""), ("carl", "ann", "negative")))
    assert ids_of(club, run, "ann") == {"dan", "ed"}
    add_rows(club, blocks=[{"user": "dan", "other": "ann"}], users=[{"id": "ed", "active": False}])
    assert ids_of(club, run, "ann") == set()


@every_method
def test_a_condition_stated_or_lifted_since_the_run_counts_on_the_next_read(club, score, method):
    update_params(club, "matches", agree=["town"])
    run = score(club, "matches", method)
    assert ids_of(club, run, "ann") == {"bea", "carl", "ed"}
    update_params(club, "matches", agree=[], wishes=[{"attribute": "gender", "column": "seeks"}])
    assert ids_of(club, run, "ann") == {"carl", "dan"}


@every_method
def test_someone_added_since_the_run_sees_and_is_seen_by_the_eligible_only(club, score, add_rows, method):
    update_params(club, "matches", agree=["town"], differ=["gender"])
    run = score(club, "matches", method)
    add_rows(club, users=people(fay={"gender": "F", "town": "Hull"}, gus={"gender": "M", "town": "Hull"}))
    assert ids_of(club, run, "fay") == {"dan", "gus"}
    assert ids_of(club, run, "dan") == {"fay"}
    assert ids_of(club, run, "ann") == {"carl", "ed"}
    assert all(row["fallback"] and row["reasons"][0]["code"] == "fallback" for row in rows_of(club, run, "fay"))


def test_someone_who_has_moved_is_matched_in_their_new_town(club, score, add_rows):
    update_params(club, "matches", agree=["town"])
    run = score(club, "matches", "acceptance")
    add_rows(club, users=people(ann={"town": "Hull"}))
    assert ids_of(club, run, "ann") == {"dan"}
    assert "ann" not in ids_of(club, run, "carl")


def test_an_inferred_split_holds_for_someone_added_since(make_dataset, score, add_rows):
    users = pd.DataFrame({"id": range(30), "role": ["mentor"] * 10 + ["mentee"] * 20})
    dataset = make_dataset(
        users=users, contacts=contacts(*[(a, b, "") for a in range(10) for b in range(10 + a, 30, 4)])
    )
    run = score(dataset, "matches", "acceptance")
    add_rows(dataset, users=people(new={"role": "Mentee"}))
    assert ids_of(dataset, run, "new") == set(map(str, range(10)))


def test_a_rule_is_given_as_the_reason_and_the_rest_of_the_list_is_marked(market, score):
    run = score(market, "matches", "rules-sr")
    engineer = planted(200, 4000)["users"].query("job == 'engineer'")["id"].iloc[0]
    rows = rows_of(market, run, engineer)
    assert "job is engineer" in rows[0]["reasons"][0]["text"]
    assert "job is teacher" in rows[0]["reasons"][0]["text"]
    assert (rows[0]["fallback"], rows[-1]["fallback"], len(rows)) == (False, True, 100)
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)
    update_params(market, "matches", attributes={"job": False})
    assert "teacher" not in str(rows_of(market, run, engineer))


def test_item_cf_names_only_someone_whom_the_person_contacted_and_has_not_blocked(make_dataset, score, add_rows):
    dataset = make_dataset(contacts=contacts(("me", "x", ""), ("p", "x", "negative"), ("p", "z", "positive")))
    run = score(dataset, "matches", "item-cf")
    best = rows_of(dataset, run, "me")[0]
    assert (best["id"], best["reasons"][0]["people"]) == ("z", ["x"])
    add_rows(dataset, blocks=[{"user": "x", "other": "me"}])
    assert rows_of(dataset, run, "me")[0]["reasons"][0]["people"] == []
