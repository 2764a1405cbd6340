"""Skip the bad rows, mend them, import them: the dataset is as if the files had been right."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from socialrec.datasets.models import Dataset
from socialrec.datasets.tables import tables
from tests.data.samples import workbook


@pytest.fixture
def mend(load, stored, tmp_path):
    """`mend(files, *options)` takes files in which `oops` stands for 2, and compares both ways to import them."""

    def run(files, *options, resave=lambda text: {"bad-rows.csv": text}):
        name = f"d{Dataset.objects.count()}"
        load(files("oops"), *options, f"--bad-rows={tmp_path / 'bad.csv'}", name=name)
        mended = resave((tmp_path / "bad.csv").read_text("utf-8-sig").replace("oops", "2"))
        load(files("2"), *options, name=f"{name}-right")
        right = {kind: stored(kind, name=f"{name}-right") for kind in tables()}
        for again in (lambda: load(mended, name=name),) * 2 + (lambda: load(files("2"), *options, name=name),):
            again()
            assert {kind: stored(kind, name=name) for kind in tables()} == right

    return run


def test_repeated_interactions_all_arrive_once(mend):
    @settings(max_examples=6)
    @given(st.lists(st.sampled_from(["a,b,like,2", "a,b,like,{0}", "a,c,like,2", "a,c,like,{0}"]), max_size=6))
    def check(rows):
        text = "\n".join(["user,to_user,type,count", "a,b,like,2", "a,b,like,{0}", *rows])
        mend(lambda two: {"interactions.csv": text.format(two)})

    check()


def as_workbook(text):
    return {"mended.xlsx": workbook(Sheet1=list(csv.reader(io.StringIO(text))))}


def with_semicolons(text):
    rows, saved = list(csv.reader(io.StringIO(text))), io.StringIO()
    csv.writer(saved, delimiter=";").writerows(row + [""] * (max(map(len, rows)) - len(row)) for row in rows)
    return {"ratings.csv": saved.getvalue()}


@pytest.mark.parametrize("resave", [lambda text: {"bad-rows.csv": text}, as_workbook, with_semicolons])
def test_the_rows_of_each_sheet_and_file_go_to_their_own_table(mend, resave):
    def files(two):
        links = [["user", "friend", "weight"], ["a", "b", 1]]
        book = workbook(friendships=[*links, ["a", "c", two]], follows=[*links, ["d", "a", two]])
        return {
            "book.xlsx": book,
            "ratings.txt": f"a x 1\nb x {two}\n",
            "users.csv": f"id,fans,city,job\ne,{two},Oslo,",
        }

    mend(files, resave=resave)


def test_mended_rows_are_read_as_their_file_was(mend):
    log = "who,whom,n,weight,date\na,b,1,7,13/02/2024\na,b,{},7,01/02/2024\n"
    options = [
        "--as=interactions",
        "--type=call",
        "--map=who=user",
        "--map=2=to_user",
        "--map=n=count",
        "--map=weight=",
    ]
    mend(lambda two: {"log.csv": log.format(two)}, *options)
    mend(lambda two: {"edges.txt": f"% sym positive\n1 2 1\n1 2 2\n1 2 {two}\n"}, "--as=interactions")
    mend(lambda two: {"users.csv": f"id,fans\na,1\nb,{two}\n"}, "--friends-of=me")


def test_bad_rows_saved_with_three_leading_columns_are_split_too(load, stored):
    heading = "bad_file,bad_line,bad_cause,user,friend\n"
    load({"bad-rows.csv": f"{heading}friends.csv,2,,a,b\n{heading}book.xlsx/follows,2,,c,d\n"})
    assert (stored("friendships", "user"), stored("follows", "user")) == ([("a",)], [("c",)])


def test_ids_that_a_spreadsheet_wrote_as_decimals_stay_the_same_people(mend):
    mend(lambda two: {"ratings.csv": f"user,item,rating\n7.0,x,1\n7.0,'=y,{two}\n"})
