import json

import pytest
from django.core import serializers
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from socialrec.datasets.erasing import erase_person
from socialrec.datasets.imports import open_bad_rows
from socialrec.datasets.models import Dataset, Person
from socialrec.datasets.tables import tables
from socialrec.datasets.uploads import Upload, uploads_of
from socialrec.jobs.models import Job
from socialrec.jobs.waiting import run_here

SECRET = "Zelda's secret: she keeps nine ferrets in the attic"
FILES = {
    "users.csv": "id,name\nzelda,Zelda Quist\n",
    "items.csv": "id,owner\nx,zelda\n",
    "friendships.csv": "user,friend\na,zelda\na,b\n",
    "posts.csv": f"id,user,text\np,zelda,{SECRET}\nq,zelda,Hello\nr,a,Hello\n",
    "interactions.csv": (
        "id,user,to_user,type,text,post\n1,zelda,a,comment,Zelda agrees,r\n2,a,zelda,like,,p\n"
        f"3,a,b,share,Look! {SECRET},p\n4,b,a,message,{SECRET},\n5,b,a,message,Hello,\n"
    ),
    "ratings.csv": "user,item\nzelda,x\na,x\n",
    "contacts.csv": "sender,recipient\nb,zelda\n",
    "blocks.csv": "user,other\nzelda,b\n",
    "field_votes.csv": "document,voter,field,region\n"
    + "".join(f"{d},kim,diet,negative\n" for d in ["p", "i:1", "i:4", "r"]),
    "tie_scores.csv": "user,friend,score\nzelda,a,3\na,zelda,9\na,b,5\n",
}


@pytest.mark.parametrize("through", ["api", "page"])
def test_erasing_a_person_leaves_no_trace_and_takes_nothing_else(
    make_dataset,
    load,
    stored,
    manager,
    api,
    signed_in,
    assert_counts_are_true,
    django_capture_on_commit_callbacks,
    through,
):
    dataset = make_dataset()
    load({"follows.csv": "user,friend,weight\nzelda,a,\nb,a,zelda\n"}, "--skip-bad-rows")
    load(FILES)
    Upload.begin(dataset).store([])
    with django_capture_on_commit_callbacks(execute=True):
        if through == "api":
            api(manager, dataset).delete("/api/v1/datasets/town/users/", {"id": "zelda"})
        else:
            signed_in(manager).post(reverse("person-erase", args=["town", "zelda"]))
    everything = json.dumps([stored(kind) for kind in tables()]) + serializers.serialize("json", Job.objects.all())
    assert "zelda" not in everything.lower()
    assert uploads_of(dataset) == []
    assert stored("interactions", "id text") == [("3", ""), ("4", ""), ("5", "Hello")]
    assert stored("field_votes", "document") == [("r",)]
    assert stored("tie_scores", "score") == [(5,)]
    assert stored("items", "id owner") == [("x", None)]
    assert_counts_are_true()


def test_deleting_an_item_takes_its_ratings(make_dataset, manager, api, stored, assert_counts_are_true):
    dataset = make_dataset(ratings={"user": "a", "item": ["x", "y"]})
    api(manager, dataset).delete("/api/v1/datasets/town/items/", {"id": "x"})
    assert stored("ratings", "item") == [("y",)]
    assert_counts_are_true()


def test_a_voter_whose_name_is_the_erased_id_keeps_their_votes(make_dataset, stored):
    votes = [{"document": "p", "voter": "kim", "field": "diet", "region": "positive"}]
    dataset = make_dataset(users={"id": ["kim"]}, posts=[{"id": "p", "user": "a", "text": "Lunch"}], field_votes=votes)
    erase_person(dataset, Person.objects.get(key="kim"))
    assert stored("field_votes", "document voter") == [("p", "kim")]


@pytest.fixture
def erase(django_capture_on_commit_callbacks):
    def erase(key):
        with django_capture_on_commit_callbacks(execute=True):
            erase_person(Dataset.objects.get(), Person.objects.get(key=key))

    return erase


@pytest.fixture
def upload_ratings(api, manager):
    """Unlike the command, an upload keeps its skipped rows."""

    def upload(rows):
        sent = {"files": [SimpleUploadedFile("ratings.csv", rows.encode())], "skip_bad_rows": True}
        api(manager, Dataset.objects.get()).post("/api/v1/datasets/town/imports/", sent, format="multipart")
        run_here(Job.objects.first())
        with open_bad_rows(Job.objects.first()) as skipped:
            assert b"great" in skipped.read()

    return upload


@pytest.mark.parametrize("key", ["zelda", "1", "a"])
def test_an_unrelated_import_report_stays_whole(make_dataset, upload_ratings, erase, key):
    make_dataset(users=[{"id": key, "name": "Zelda Quist"}])
    upload_ratings("user,item,rating\nann,x,4\n12,y,great\nzeldas,y,2\n")
    before = Job.objects.values().first()
    erase(key)
    assert Job.objects.values().first() == before
    with open_bad_rows(Job.objects.first()) as rows:
        assert b"great" in rows.read()


def test_a_report_loses_only_what_mentions_the_person(make_dataset, upload_ratings, erase):
    make_dataset(users=[{"id": "z9", "name": "Zelda Quist"}], posts=[{"id": "p", "user": "z9", "text": SECRET}])
    rows = f"user,item,rating\nann,x,4\nbo,x,great\ncy,x,ask zelda quist\ndee,x,{SECRET}\n"
    upload_ratings(rows)
    erase("z9")
    job = Job.objects.first()
    assert "zelda" not in serializers.serialize("json", [job]).lower()
    assert all("great" in kept and "ann" in kept for kept in (job.log, str(job.result)))
    assert open_bad_rows(job) is None


def test_the_id_that_a_report_gives_as_an_example_goes(load, erase):
    load({"ratings.csv": "user,item\nzelda,x\nann,x\n"})
    erase("zelda")
    job = Job.objects.get()
    assert "zelda" not in serializers.serialize("json", [job])
    assert "ann" in job.log
