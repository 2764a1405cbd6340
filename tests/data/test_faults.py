"""Bad input changes nothing, and the error says where and why."""

import csv
import gzip
import io
import zipfile

import pytest
from django.core.management import CommandError, call_command

from socialrec.datasets import limits
from socialrec.datasets.models import Dataset, Person
from tests.data.samples import utc, workbook, zipped

MIXED = 'user,item,Stars\na,x,4\n"b\nc",x,five\n,y,3\nd,y,2,extra\ne,y,=1+1\n'


def far_cell():
    parts = zipfile.ZipFile(io.BytesIO(workbook(users=[["id"], [1]])))
    return zipped({name: parts.read(name).replace(b'r="A2"', b'r="XFD1048576"') for name in parts.namelist()})


def test_a_bad_file_changes_nothing_and_each_fault_has_its_place(load, stored):
    load({"users.csv": "id,name\na,Ann\n"})
    with pytest.raises(CommandError) as refusal:
        load({"users.csv": "id,name\na,Changed\nz,New\n", "ratings.csv": MIXED})
    assert str(refusal.value).splitlines()[1:4] == [
        "ratings.csv, line 3, column Stars: “five” is not a number.",
        "ratings.csv, line 5, column user: A value is required.",
        "ratings.csv, line 6: Expected 3 columns, found 4. A cell that holds the separator needs quotes around it.",
    ]
    assert list(Person.objects.values_list("key", "name")) == [("a", "Ann")]


def test_only_the_first_twenty_faults_are_listed_and_no_dataset_is_left(load):
    with pytest.raises(CommandError) as refusal:
        load({"ratings.csv": "user,item,rating,time\n" + "a,x,bad,worse\n" * 50})
    assert str(refusal.value).count("ratings.csv, line") == 20
    assert "line 11, column time" in str(refusal.value)
    assert not Dataset.objects.exists()


def test_bad_rows_can_be_skipped_mended_and_imported(load, stored, tmp_path):
    bad = tmp_path / "bad.csv"
    assert "Skipped 4 bad rows" in load({"ratings.csv": MIXED}, f"--bad-rows={bad}")
    assert stored("ratings", "user") == [("a",)]
    rows = list(csv.reader(io.StringIO(bad.read_text("utf-8-sig"))))
    assert [row[1] for row in rows] == ["bad_line", "3", "5", "6", "7"]
    assert rows[-1][4:] == ["e", "y", "'=1+1"]
    load({"ratings.csv": bad.read_text().replace("'=1+1", "2")}, "--skip-bad-rows")
    assert stored("ratings", "user rating") == [("a", 4), ("e", 2)]


def test_a_replace_does_not_delete_the_rows_that_it_would_skip(load, stored):
    load({"ratings.csv": "user,item,rating\ne,y,1\n"})
    with pytest.raises(CommandError, match="would delete them"):
        load({"ratings.csv": MIXED}, "--replace", "--skip-bad-rows")
    assert stored("ratings", "user") == [("e",)]


def test_ambiguous_dates_are_asked_about_even_when_bad_rows_are_skipped(load, stored):
    files = {"ratings.csv": "user,item,date\na,x,01/02/2024\n"}
    with pytest.raises(CommandError, match=r"line 2, column date: “01/02/2024” could have the day or the month first"):
        load(files, "--skip-bad-rows")
    load(files, "--dates=day-first")
    assert stored("ratings", "time") == [(utc(2024, 2, 1),)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("ratings.csv", "user,thing\na,x\n", "line 1: The column item is missing; the file has user, thing"),
        ("ratings.csv", "user,item,rating,Rating\na,x,1,2\n", "Two columns both stand for rating"),
        ("ratings.csv", "user,item,rating,rating\na,x,1,2\n", "Two columns both stand for rating"),
        ("ratings.csv", "user,item,rating\na,x,1\nb,y", "line 3: Expected 3 columns, found 2"),
        ("ratings.csv", "user,item\n1.23457E+17,x\n", "a spreadsheet has rounded"),
        ("ratings.csv", "", "It is empty"),
        ("ratings.txt", "1 2 3\n1 3 4\n1 4", "line 3: Expected 3 columns, found 2"),
        ("ratings.jsonl", '{"user": 1, "it\\u0000\\ud800": 2}', "The column item is missing"),
        ("ratings.csv", "user,item,rating\na,1,4\nb,2,5\nTotal,3,9\n", "line 4: This row is a total"),
        ("ratings.xlsx", workbook(ratings=[["user", "item", "rating"], [1, 2, "#DIV/0!"]]), "“#DIV/0!” is not a"),
        ("posts.csv", 'id,user,text\n1,a,"cut off\n2,a,b\n', "line 2: A quote opens a cell and is not closed"),
        ("posts.csv", "id,user,text\n" + "1,a,plain words\n" * 20 + "2,a,b\x00c\n", "line 22, column text: .* NUL"),
        ("tie_scores.csv", "user,friend,score\na,b,11\n", "“11” is above 10"),
        ("field_votes.csv", "document,voter,field,region\n1,v,diet,\n", "column region: A value is required"),
        ("mystery.csv", "a,b\n1,2\n", "--as KIND"),
        ("users.csv.gz", gzip.compress(b"id\n" + b"1\n" * 999)[:-12], "damaged"),
        ("all.zip", b"PK\x03\x04 cut off", "damaged"),
        ("all.7z", b"7z\xbc\xaf", "Unpack this archive first"),
        ("users.xlsx", b"id\n1\n", "not an xlsx workbook"),
        ("users.jsonl", '{"id": 1}\n{"id": \n', "line 2: The line is not a JSON object"),
        ("users.jsonl", '{"id": 1}\n' + '{"a":' * 5000, "nested too deeply"),
        ("users.json", '{\n"users": []}', "a list of objects, or one whole object on each line"),
        ("users.json", '[{"id": 1},\n{"id": 2', "line 2: This is not a JSON list of objects"),
        ("users.json", "[1, 2]", "a row must be an object"),
        ("users.json", "[" * 5000, "nested too deeply"),
        ("users.json", '[{"id": 1}, {"name": "Bo"}]', "line 2, column id: A value is required"),
        ("users.json.gz", gzip.compress(b"[" + (b" " * 999_998 + b"1,\n") * 17), "list is over the limit"),
        ("Users.xml", '<!DOCTYPE u [<!ENTITY a "b">]><u><row Id="&a;"/></u>', "DOCTYPE"),
        ("Users.xml", '<u>\n<row Id="1"', "line 2: The XML is damaged"),
        ("users.csv", "id\n" + "x" * 256, "limit of 255 characters"),
        ("posts.csv", "id,user,text\n1,a," + "x" * (limits.FIELD_CHARACTERS + 1), "limit of 1,000,000 characters"),
        ("users.csv", "id" + ",a" * limits.COLUMNS + "\n", "limit of 1,000 columns"),
        ("users.csv.gz", gzip.compress(b"x" * (limits.LINE_CHARACTERS + 1)), "line is longer than the limit"),
        ("users.xlsx", far_cell(), "limit of 30,000,000 cells"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_bad_input_is_refused_with_its_cause(load, name, content, message):
    with pytest.raises(CommandError, match=message):
        load({name: content})


@pytest.mark.parametrize("name", ["users.csv.gz", "all.zip"])
@pytest.mark.parametrize("lowered", [{"UNPACKED_BYTES": 5000}, {"ANY_RATIO_BYTES": 5000, "UNPACKED_RATIO": 10}])
def test_a_file_that_unpacks_past_the_limit_is_refused(load, monkeypatch, name, lowered):
    for limit, value in lowered.items():
        monkeypatch.setattr(limits, limit, value)
    rows = b"id\n" + b"1\n" * 9000
    with pytest.raises(CommandError, match="unpacks to more than the limit"):
        load({name: zipped({"users.csv": rows}) if name == "all.zip" else gzip.compress(rows)})


def test_a_dataset_needs_a_name_that_fits_in_an_address(load):
    with pytest.raises(CommandError, match="will not do as a name"):
        load({"users.csv": "id\na\n"}, name="my data")


def test_a_file_past_the_size_limit_is_refused_unread(db, tmp_path):
    with (tmp_path / "users.csv").open("wb") as sparse:
        sparse.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(CommandError, match="over the limit of 20"):
        call_command("import", "town", tmp_path / "users.csv")


@pytest.mark.parametrize(
    ("name", "content"), [("users.csv", "id,name,fans\na,Ann,1\nb,Bob,oops\n"), ("ratings.txt", "a x 1\nb x oops\n")]
)
def test_mended_bad_rows_import_as_if_they_had_been_right(load, stored, tmp_path, name, content):
    load({name: content}, f"--bad-rows={tmp_path / 'bad.csv'}")
    load({"bad.csv": (tmp_path / "bad.csv").read_bytes().replace(b"oops", b"2")})
    load({name: content.replace("oops", "2")}, name="clean")
    kind = name.partition(".")[0]
    assert stored(kind) == stored(kind, name="clean")
