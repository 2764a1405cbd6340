import pandas as pd
import pytest

from recommendations.lists import ListReader
from recommendations.records import find_person
from scoring.methods.matches import TASK
from scoring.task_settings import update_params
from tests.matches.worlds import AGES, contacts, lists_of, mentoring, people, planted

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


@every_method
def test_ticked_boxes_are_several_values_and_a_place_is_one(make_dataset, score, add_rows, method):
    users = people(
        ann={"speaks": "English, Spanish", "home": "Paris, France", "seeks": "Python, SQL"},
        bo={"speaks": "Spanish", "home": "Paris, France", "offers": "Python, Go"},
        cy={"speaks": "English, French", "home": "Lyon, France"},
        di={"speaks": "French", "home": "Paris, Texas"},
    )
    dataset = make_dataset(users=users)
    update_params(dataset, "matches", agree=["speaks"], pairs=[{"wants": "seeks", "offers": "offers"}])
    run = score(dataset, "matches", method)
    assert ids_of(dataset, run, "ann") == {"bo", "cy"}
    assert "Offers Python, which ann wants." in str(rows_of(dataset, run, "ann"))
    add_rows(dataset, users=people(ed={"speaks": "German, French", "home": "Lyon, France"}))
    assert ids_of(dataset, run, "ed") == {"cy", "di"}
    update_params(dataset, "matches", agree=[], differ=["speaks"])
    assert ids_of(dataset, run, "ann") == {"di", "ed"}
    update_params(dataset, "matches", agree=["home"], differ=[])
    assert ids_of(dataset, run, "ann") == {"bo"}


def test_a_wish_for_several_values_is_read_alike_before_and_after_the_next_run(make_dataset, score):
    users = people(ann={"city": "Bath", "near": "York, Hull"}, bo={"city": "York"}, cy={"city": "Hull"})
    dataset = make_dataset(users=users, contacts=contacts(("bo", "di")))
    run = score(dataset, "matches", "acceptance")
    update_params(dataset, "matches", wishes=[{"attribute": "city", "column": "near"}])
    assert ids_of(dataset, run, "ann") == {"bo", "cy"}
    assert ids_of(dataset, score(dataset, "matches", "acceptance"), "ann") == {"bo", "cy"}


def test_an_inferred_split_holds_when_its_attribute_is_switched_off(make_dataset, score):
    dataset = make_dataset(**mentoring())
    run = score(dataset, "matches", "acceptance")
    mentees = ids_of(dataset, run, "00")
    assert min(mentees) >= "20"
    update_params(dataset, "matches", attributes={"role": False})
    assert ids_of(dataset, run, "00") == mentees
    assert ids_of(dataset, score(dataset, "matches", "acceptance"), "00") == mentees


def test_a_reason_about_a_profile_goes_when_the_profile_changes(market, score, add_rows):
    runs = [score(market, "matches", method) for method in ("auto", "rules-sr")]
    users = planted(200, 4000)["users"]
    engineer = users.query("job == 'engineer'")["id"].iloc[0]
    assert all("teacher" in str(rows_of(market, run, engineer)) for run in runs)
    add_rows(market, users=users.replace("teacher", "cook"))
    assert not any("teacher" in str(rows_of(market, run, engineer)) for run in runs)


def test_a_rule_is_no_reason_for_someone_who_has_left_its_group(market, score, add_rows):
    run = score(market, "matches", "rules-sr")
    engineer = planted(200, 4000)["users"].query("job == 'engineer'")["id"].iloc[0]
    add_rows(market, users=[{"id": engineer, "job": "cook"}])
    assert not any(reason["code"] == "rule" for row in rows_of(market, run, engineer) for reason in row["reasons"])


@pytest.mark.parametrize(
    ("person", "why"),
    [
        ("sideless", "no value in an attribute (“role”)"),
        ("vague", "(“ages”) cannot be read"),
        ("busy", "already a contact"),
        ("picky", "Nobody who is available meets the conditions"),
    ],
)
def test_an_empty_list_says_why_for_that_person(make_dataset, score, api, manager, reader, person, why):
    users = people(
        mentor={"role": "mentor", "age": "40"},
        sideless={"age": "30"},
        vague={"role": "mentee", "ages": "thirtyish"},
        busy={"role": "mentee"},
        picky={"role": "mentee", "ages": "60+"},
    )
    dataset = make_dataset(users=users, contacts=contacts(("busy", "mentor")))
    update_params(dataset, "matches", differ=["role"], wishes=[AGES])
    score(dataset, "matches", "acceptance")
    address = f"/api/v1/datasets/town/users/{person}/matches/"
    assert why in api(manager, dataset).get(address).json()["why_empty"]
    assert "“" not in api(reader, dataset).get(address).json()["why_empty"]


@every_method
def test_evaluation_ranks_the_list_that_a_newcomer_is_served(make_dataset, score, method):
    tables = planted(60, 600)
    tables["users"] = pd.concat([tables["users"], people(new={"job": "cook", "pet": "cat", "age": 30})])
    dataset = make_dataset(**tables)
    served = rows_of(dataset, score(dataset, "matches", method), "new", 10)
    assert [row["id"] for row in served] == lists_of(method, tables, top=10)["new"]
    assert len(served) == 10
