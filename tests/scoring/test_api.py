import pytest

from scoring.task_settings import params_of
from socialrec.jobs.models import Job
from socialrec.jobs.waiting import run_here

BASE = "/api/v1/datasets/town"


@pytest.fixture
def dataset(make_dataset):
    return make_dataset(interactions={"user": ["a", "a"], "to_user": ["b", "007"], "type": "chat", "count": [5, 2]})


def test_a_manager_starts_a_run_and_a_reader_sees_it(dataset, api, manager, reader):
    started = api(manager, dataset).post(f"{BASE}/runs/", {"task": "ties", "method": "count"})
    assert started.status_code == 202
    run_here(Job.objects.get(pk=started.json()["id"]))
    runs = api(reader, dataset).get(f"{BASE}/runs/?task=ties").json()["results"]
    assert [(run["task"], run["method"]) for run in runs] == [("ties", "count")]


def test_a_task_without_data_is_refused_with_what_it_needs(dataset, api, manager):
    refused = api(manager, dataset).post(f"{BASE}/runs/", {"task": "items"})
    assert refused.status_code == 400
    assert "Import ratings" in refused.json()["errors"][0]["detail"]


def test_settings_are_checked_and_merged(dataset, api, manager):
    client = api(manager, dataset)
    assert client.patch(f"{BASE}/tasks/fields/", {"params": {"alpha": 0.9}}).status_code == 200
    changed = client.patch(f"{BASE}/tasks/fields/", {"params": {"beta": 0.5}, "default_method": "three-way"})
    assert changed.json()["default_method"] == "three-way"
    for wrong in ({"params": {"alpha": "x"}}, {"params": {"alhpa": 0.9}}, {"default_method": "srui"}):
        assert client.patch(f"{BASE}/tasks/fields/", wrong).status_code == 400
    assert params_of(dataset, "fields") == {"alpha": 0.9, "beta": 0.5}


def test_pairs_are_scored_in_order_strangers_included(dataset, score, api, reader):
    score(dataset, "ties", "count")
    pairs = [{"user": "a", "candidate": other} for other in ("007", "7", "b", "007")]
    answer = api(reader, dataset, can_write=False).post(f"{BASE}/predictions/", {"task": "ties", "pairs": pairs})
    rows = answer.json()["results"]
    assert [row["candidate"] for row in rows] == ["007", "7", "b", "007"]
    assert rows[2]["score"] > rows[0]["score"] == rows[3]["score"] > rows[1]["score"] == 0
