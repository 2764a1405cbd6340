import json

import pytest
from django.core import serializers
from django.urls import reverse

from socialrec.datasets.tables import tables
from socialrec.datasets.uploads import Upload, uploads_of
from socialrec.jobs.models import Job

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
