"""What an import does to the rows that are already there."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from socialrec.datasets.importing import changes
from socialrec.datasets.models import Dataset
from socialrec.datasets.tables import tables
from socialrec.datasets.writing import import_frames
from tests.data.samples import utc

LIKES = "user,to_user,type\na,b,like\na,b,like\n"


def test_importing_twice_adds_nothing(town, generated_tables, assert_counts_are_true):
    revision = town.revision
    report = import_frames(town, generated_tables)
    assert [kind for kind, table in report.tables.items() if table.added or table.updated or table.created] == []
    assert town.revision == revision
    assert_counts_are_true()


def test_two_identical_likes_in_one_file_stay_two(load, stored):
    assert "interactions: 2 added" in load({"interactions.csv": LIKES})
    assert "0 added, 0 updated, 2 unchanged" in load(
        {"interactions.csv": "Type;To User;User;Count\n" + "like;b;a;1\n" * 2}
    )
    assert "1 added, 0 updated, 2 unchanged" in load({"interactions.csv": LIKES + "a,b,like\n"})


def test_the_id_of_an_unnamed_interaction_never_changes_since_votes_refer_to_it(load, stored):
    load({"interactions.csv": "user,to_user,type,text,time\na,b,comment,Hi,2024-01-02\n"})
    assert stored("interactions", "id") == [("cdd6e5dde4badfd7cccef",)]


def test_a_file_updates_only_its_own_columns_and_an_empty_cell_clears(load, stored):
    load({"users.csv": "id,name,active,fans,age,city\na,Ann,no,3,30,Oslo\nb,Bob,yes,,,\n"})
    output = load({"users.csv": "id,fans,city,job\na,,,nurse\nb,,,\nc,1,,\n"})
    assert "users: 1 added, 1 updated, 1 unchanged" in output
    assert stored("users", "name active fans age city job")[0] == ("Ann", False, None, "30", None, "nurse")


def test_two_files_of_one_table_combine(load, stored):
    load({"users.csv": "id,name\na,Ann\n", "people.csv": "id,age,active\na,30,no\nb,40,\n"})
    assert stored("users", "id name age active") == [("a", "Ann", "30", False), ("b", "", "40", True)]


def test_the_later_rating_counts_in_whatever_order_they_come(load, stored):
    load({"ratings.csv": "user,item,rating,time\na,x,5,2024-02-01\na,x,1,2024-01-01\n"})
    assert "passed over 1" in load({"ratings.csv": "user,item,rating,time\na,x,2,2023-01-01\n"})
    assert stored("ratings", "rating") == [(5,)]
    load({"ratings.csv": "user,item,rating\na,x,3\n"})
    assert stored("ratings", "rating") == [(3,)]


def test_a_friendship_is_one_row_and_nobody_is_their_own_friend(load, stored):
    assert "left out 1" in load({"friendships.csv": "user,friend\nb,a\na,b\na,a\n"})
    assert stored("friendships", "user friend") == [("a", "b")]


def test_a_dry_run_reports_what_the_import_then_does(load, stored):
    load({"ratings.csv": "user,item,rating\na,x,1\nb,x,1\nc,x,1\n"})
    files = {"users.csv": "id\nd\n", "ratings.csv": "user,item,rating\na,x,1\nb,x,2\nd,x,1\ne,y,1\n"}
    before = Dataset.objects.values().get(), stored("ratings"), stored("users")
    preview = load(files, "--replace", "--dry-run")
    assert (Dataset.objects.values().get(), stored("ratings"), stored("users")) == before
    assert "ratings: 2 added, 1 updated, 1 unchanged\nratings: 1 removed (c, x)" in preview
    assert "users: 1 created for ids that are missing from users (e)" in preview
    assert preview.splitlines()[:-1] == load(files, "--replace").splitlines()


def test_a_dry_run_creates_no_dataset(load):
    load({"users.csv": "id\na\n"}, "--dry-run")
    assert not Dataset.objects.exists()


def test_a_replace_makes_the_table_equal_the_file_and_keeps_labels(load, stored, assert_counts_are_true):
    votes = "document,voter,field,region\n"
    load(
        {
            "users.csv": "id,name,active\na,Ann,yes\nb,Bob,no\nc,Cy,yes\nd,Di,yes\n",
            "posts.csv": "id,user,text,time\np,a,Old,2024-01-01\nq,c,Gone,\n",
            "interactions.csv": "user,to_user,type,text\nc,a,comment,Gone too\n",
            "field_votes.csv": votes + "q,kim,diet,positive\n",
            "tie_scores.csv": "user,friend,score\na,b,7\n",
        }
    )
    files = {"users.csv": "id\na\n", "posts.csv": "id,user,text\np,a,New\n", "interactions.csv": "user,to_user,type\n"}
    load(files | {"field_votes.csv": votes}, "--replace")
    assert stored("posts", "id text time") == [("p", "New", None)]
    assert stored("users", "id name active") == [("a", "", True), ("b", "", False)]
    assert stored("field_votes", "document voter") == [("q", "kim")]
    assert stored("tie_scores", "score") == [(7,)]
    assert_counts_are_true()


ROWS = st.lists(
    st.tuples(st.sampled_from("abcd"), st.sampled_from("wxyz"), st.sampled_from(["", "1", "2"])), max_size=10
)


@pytest.mark.parametrize(("kind", "columns"), [("ratings", "user item rating"), ("interactions", "id user text")])
def test_any_series_of_imports_equals_a_dictionary(db, stored, monkeypatch, assert_counts_are_true, kind, columns):
    # Tiny parts, so that these few rows take the paths of a huge file.
    for name, value in {"BUCKET_ROWS": 4, "TRANSACTION_ROWS": 2, "NEIGHBOURS": 1}.items():
        monkeypatch.setattr(changes, name, value)
    key_length = len(tables()[kind].key)
    others = {"to_user": "a", "type": "comment"} if kind == "interactions" else {}

    @settings(max_examples=12)
    @given(st.lists(st.tuples(ROWS.filter(len), st.booleans()), min_size=2, max_size=3))
    def check(imports):
        dataset = Dataset.objects.create(name=f"d{Dataset.objects.count()}")
        expected = {}
        for rows, replace in imports:
            import_frames(dataset, {kind: pd.DataFrame(rows, columns=columns.split()).assign(**others)}, replace)
            expected = ({} if replace else expected) | {row[:key_length]: row for row in rows}
        found = stored(kind, columns, dataset.name)
        assert [(a, b, str(int(c)) if c else "") for a, b, c in found] == sorted(expected.values())
        assert_counts_are_true(dataset.name)

    check()


RATED, BOUGHT = "user,item,rating,time\na,x,1,2024-01-01\n", "user,item,time\na,x,2024-02-01\n"


@pytest.mark.parametrize(
    "imports",
    [
        [{"ratings.csv": RATED, "purchases.csv": BOUGHT}],
        [{"purchases.csv": BOUGHT, "ratings.csv": RATED}],
        [{"purchases.csv": BOUGHT}, {"ratings.csv": RATED}],
        [{"ratings.csv": RATED}, {"purchases.csv": BOUGHT}],
        [{"ratings.csv": RATED + "a,x,,2024-02-01\n"}] * 2,
    ],
)
def test_a_later_purchase_keeps_the_rating(load, stored, imports):
    for files in imports:
        load(files, "--as=ratings")
    assert stored("ratings", "rating time") == [(1, utc(2024, 2, 1))]


def test_a_later_contact_from_a_file_without_replies_keeps_the_reply(load, stored):
    replies = "sender,recipient,reply,time\na,b,yes,2024-01-01\n"
    load({"contacts.csv": replies, "sent.csv": "sender,recipient,time\na,b,2024-02-01\n"}, "--as=contacts")
    assert stored("contacts", "reply") == [("positive",)]


def test_an_empty_rating_in_a_later_import_clears_the_stored_one(load, stored):
    load({"ratings.csv": RATED})
    load({"ratings.csv": "user,item,rating,time\na,x,,2024-02-01\n"})
    assert stored("ratings", "rating") == [(None,)]


def test_an_import_of_fields_says_which_votes_stop_counting(load):
    load({"field_votes.csv": "document,voter,field,region\n1,kim,diet,positive\n"})
    assert "votes on “diet”" in load({"fields.csv": "name\npets\n"})
