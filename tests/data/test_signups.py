"""A form's answers import as they are."""

import pytest
from django.core.management import CommandError

from socialrec.datasets.models import Person
from tests.data.samples import workbook, zipped

GOOGLE = (
    'Timestamp,Email Address,First name,Last name,"Which topics, if any,\ninterest you?"\n'
    '9/2/2024 9:15:02,Ida@Example.org ,Ida,Moss,"Chess, Go"\n'
    "9/2/2024 9:20:00,jon@example.org,Jon,Park,Go\n"
    "9/3/2024 8:00:00,ida@example.org,Ida,Moss-Ray,\n"
)
TOPICS = "which_topics,_if_any,_interest_you?"
IDA, JON = "name,e-mail\nIda,ida@example.org\n", "name,e-mail\nJon,jon@example.org\n"


def profiles():
    return {person.key: (person.name, person.profile) for person in Person.objects.all()}


@pytest.mark.parametrize("packed", [False, True])
def test_a_google_form_whose_second_submission_replaces_the_first(load, packed):
    load({"Club.csv.zip": zipped({"Club.csv": GOOGLE})} if packed else {"Club (Responses).csv": GOOGLE})
    assert profiles() == {
        "ida@example.org": ("Ida Moss-Ray", {"first_name": "Ida", "last_name": "Moss-Ray"}),
        "jon@example.org": ("Jon Park", {"first_name": "Jon", "last_name": "Park", TOPICS: "Go"}),
    }


def test_the_later_submission_counts_in_a_sorted_sheet(load):
    load({"club.csv": "Timestamp,Username,Town\n9/3/2024 8:00,i@example.org,Ely\n9/2/2024 9:00,i@example.org,Rye\n"})
    assert profiles() == {"i@example.org": ("", {"town": "Ely"})}


def test_a_microsoft_form_that_was_open_to_anyone(load):
    header = ["ID", "Start time", "Completion time", "Email", "Name", "Your manager's email", "Your name", "Work email"]
    row = [1, "9/2/24 9:00", "9/2/24 9:05", "anonymous", None, "boss@example.org", "Ida", "ida@example.org"]
    load({"Club(1-1).xlsx": workbook(Sheet1=[header, row])})
    assert profiles() == {"ida@example.org": ("Ida", {"your_manager's_email": "boss@example.org"})}


@pytest.mark.parametrize(
    ("files", "sides"),
    [
        ({"mentors.csv": IDA, "mentees.csv": JON}, ["mentors", "mentees"]),
        ({"Spring guide form (Responses).csv": IDA, "Spring walker form.csv": JON}, ["guide", "walker"]),
        ({"mentors (2).csv": IDA}, ["mentors"]),
        ({"club.csv": IDA}, [None]),
        (
            {"a.xlsx": workbook(Hosts=[["email"], ["a@example.org"]], Pals=[["email"], ["b@example.org"]])},
            ["hosts", "pals"],
        ),
    ],
)
def test_a_sheet_for_each_side(load, stored, files, sides):
    load(files)
    assert [row.get("side") for row in stored("users")] == sides


def test_someone_on_both_sheets_is_reported(load):
    assert "1 signed up for more than one side" in load({"mentors.csv": IDA, "mentees.csv": IDA})


def test_the_import_says_that_readers_see_addresses_only_where_those_are_the_ids(load):
    assert "any reader that you add can see" in load({"club.csv": IDA})
    assert "reader" not in load({"users.csv": "id,e-mail\n7,jon@example.org\n"})


def test_a_mended_answer_keeps_its_side(load, tmp_path):
    bad = tmp_path / "bad.csv"
    load({"mentors.csv": IDA + "Kay,\n", "mentees.csv": JON}, "--bad-rows", bad)
    load({"bad.csv": bad.read_text().replace("Kay,", "Kay,KAY@example.org")})
    assert profiles()["kay@example.org"] == ("Kay", {"side": "mentors"})


def test_an_id_is_never_displaced_or_changed(load, stored):
    load({"users.csv": "id,email\n7,Ida@example.org\n"})
    load({"users.csv": "email\nJon@example.org\n"}, "--map", "email=id")
    assert stored("users", "id") == [("7",), ("Jon@example.org",)]


def test_another_persons_address_is_no_id(load):
    with pytest.raises(CommandError, match="The column id is missing"):
        load({"users.csv": "name,Manager email\nIda,boss@example.org\n"})


def test_people_who_give_no_address_do_not_become_one(load):
    sheet = {"club.csv": IDA + "Jon,jon@example.org\nKay,n/a\nLee,N/A\nMo,mo@example.org\n"}
    with pytest.raises(CommandError, match="line 4, column e-mail: “n/a” is not an e-mail address"):
        load(sheet)
    load(sheet, "--skip-bad-rows")
    assert sorted(name for name, _ in profiles().values()) == ["Ida", "Jon", "Mo"]
