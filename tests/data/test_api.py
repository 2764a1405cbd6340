import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from socialrec.datasets import deleting, limits
from socialrec.datasets.models import Dataset, Person
from socialrec.datasets.tables import tables
from socialrec.jobs.models import Job
from socialrec.jobs.waiting import run_here

TOWN = "/api/v1/datasets/town/"
ODD_IDS = ["a/b", "a.json", "007", "张三"]


@pytest.fixture
def client(make_dataset, manager, api):
    return api(manager, make_dataset())


def every_row(client, url):
    while url:
        page = client.get(url).json()
        yield from page["results"]
        url = page["next"]


def test_paging_gives_every_row_once_and_posting_them_back_changes_nothing(town, manager, api):
    client = api(manager, town)
    for kind in tables():
        count = town.counts[kind]
        rows = list(every_row(client, f"{TOWN}{kind}/?limit={min(count // 3 + 1, 1000)}"))
        assert len({tuple(row[name] for name in tables()[kind].key) for row in rows}) == len(rows) == count
        written = client.post(f"{TOWN}{kind}/", rows[:100]).json()
        assert written == {"added": 0, "updated": 0, "unchanged": min(count, 100), "notes": []}, kind


@pytest.mark.parametrize("odd", ODD_IDS)
def test_a_row_is_added_found_updated_and_deleted(client, odd, assert_counts_are_true):
    url = f"{TOWN}ratings/"
    assert client.post(url, {"user": odd, "item": 7, "rating": 4}).json()["added"] == 1
    assert (
        client.post(url, [{"user": odd, "item": "7", "rating": 2.5}, {"user": "b", "item": 7}]).json()["updated"] == 1
    )
    assert [row["rating"] for row in client.get(url, {"user": odd}).json()["results"]] == [2.5]
    assert client.delete(url, [{"user": odd, "item": 7}, {"user": "nobody", "item": 7}]).json() == {"deleted": 1}
    assert client.delete(f"{url}?user=b&item=7").json() == {"deleted": 1}
    assert client.get(url).json() == {"results": [], "next": None}
    assert_counts_are_true()


def test_each_row_of_a_list_changes_only_what_it_names(client, stored):
    client.post(
        f"{TOWN}users/", [{"id": "a", "name": "Ann", "city": "Oslo"}, {"id": "b", "name": "Bob", "city": "Rome"}]
    )
    changes = [
        {"id": "a", "active": False, "fans": 1},
        {"id": "b", "city": None, "likes": ["x", "y"]},
        {"id": "a", "fans": 2},
    ]
    client.post(f"{TOWN}users/", changes)
    assert stored("users", "name active fans city likes") == [
        ("Ann", False, 2, "Oslo", None),
        ("Bob", True, None, None, "x|y"),
    ]


def test_a_list_of_keys_deletes_those_rows_of_this_dataset_and_no_other(
    town, manager, api, make_dataset, assert_counts_are_true
):
    client = api(manager, town)
    for kind in sorted(tables().keys() - {"users", "items"}):
        rows = list(every_row(client, f"{TOWN}{kind}/?limit=1000"))
        keys = [{name: row[name] for name in tables()[kind].key} for row in rows[::2]]
        other = make_dataset(kind.replace("_", "-"))
        assert api(manager, other).delete(f"/api/v1/datasets/{other.name}/{kind}/", keys).json()["deleted"] == 0
        assert client.delete(f"{TOWN}{kind}/", keys + keys[:3]).json()["deleted"] == len(keys)
        assert list(every_row(client, f"{TOWN}{kind}/?limit=1000")) == rows[1::2], kind
    assert_counts_are_true()


def test_a_friendship_is_found_and_deleted_from_either_side(client):
    client.post(f"{TOWN}friendships/", [{"user": "a", "friend": "b"}, {"user": "b", "friend": "c"}])
    assert len(client.get(f"{TOWN}friendships/?user=b").json()["results"]) == 2
    assert client.delete(f"{TOWN}friendships/", {"user": "b", "friend": "a"}).json() == {"deleted": 1}


def test_filters(client):
    replies = [{"recipient": "b", "reply": True, "time": "2024-01-01"}, {"recipient": "c", "time": "2025-01-01"}]
    client.post(f"{TOWN}contacts/", [{"sender": "a"} | reply for reply in replies])
    for query, found in {"reply=positive": "b", "reply=": "c", "since=2024-06-01": "c", "sender=b": ""}.items():
        assert [row["recipient"] for row in every_row(client, f"{TOWN}contacts/?{query}")] == list(found)


@pytest.mark.parametrize(
    ("body", "attr"),
    [
        ([{"user": "a", "item": "x"}, {"user": "a", "item": "y", "rating": "five"}], "1.rating"),
        ([{"user": "a", "item": "x"}, {"user": "a"}], "1.item"),
        ({"user": "a", "item": "x", "stras": 4}, "stras"),
        ({"user": {"id": 1}, "item": "x"}, "user"),
        ({"user": "a", "item": "x", "time": "01/02/2024"}, "time"),
        (["a"], None),
    ],
)
def test_a_bad_row_refuses_the_whole_request(client, body, attr):
    response = client.post(f"{TOWN}ratings/", body)
    assert (response.status_code, response.json()["errors"][0]["attr"]) == (400, attr)
    assert not Person.objects.exists()


def test_requests_that_make_no_sense_are_refused(client):
    assert client.delete(f"{TOWN}users/").status_code == 400
    assert client.get(f"{TOWN}users/?cursor=W10").status_code == 400
    assert client.post(f"{TOWN}users/", [{"id": "a"}] * (limits.ROWS_PER_REQUEST + 1)).status_code == 413


def test_readers_see_no_private_table(make_dataset, reader, api):
    client = api(reader, make_dataset())
    hidden = {kind for kind in tables() if client.get(f"{TOWN}{kind}/").status_code == 403}
    assert hidden == {"events", "contacts", "blocks", "dismissals", "field_votes", "tie_scores"}


def test_one_row_takes_the_same_queries_however_many_are_stored(town, manager, api, django_assert_max_num_queries):
    client = api(manager, town)
    with django_assert_max_num_queries(20) as queries:
        client.post(f"{TOWN}ratings/", {"user": "new", "item": "new"})
    assert not [query for query in queries if "COUNT(" in query["sql"]]


def upload(client, content, **options):
    files = [SimpleUploadedFile("log.csv", content.encode())]
    response = client.post(f"{TOWN}imports/", {"files": files, **options}, format="multipart")
    assert response.status_code == 202, response.json()
    run_here(Job.objects.get(pk=response.json()["id"]))
    return client.get(f"{TOWN}imports/{response.json()['id']}/").json()


def test_files_are_checked_refused_and_imported_as_on_the_command_line(client, stored):
    content, options = "who,item,rating\na,x,4\nb,x,bad\n", {"kind": "ratings", "columns": '{"who": "user"}'}
    refused = upload(client, content, **options)
    assert refused["status"] == "failed"
    assert [(fault["file"], fault["line"], fault["column"]) for fault in refused["result"]["faults"]] == [
        ("log.csv", 3, "rating")
    ]
    assert upload(client, content, **options, skip_bad_rows=True, dry_run=True)["result"]["tables"][0]["added"] == 1
    assert stored("ratings") == []
    done = upload(client, content, **options, skip_bad_rows=True)
    assert stored("ratings", "user rating") == [("a", 4)]
    assert b"b,x,bad" in b"".join(client.get(f"{TOWN}imports/{done['id']}/bad-rows/").streaming_content)
    exported = client.get(f"{TOWN}export/?kind=ratings", HTTP_ACCEPT="text/csv")
    assert b"".join(exported.streaming_content).splitlines()[1] == b"a,x,4,,,"


def test_an_upload_past_the_limit_is_refused(client, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    files = {"files": [SimpleUploadedFile("users.csv", b"id\n" * 100)]}
    assert client.post(f"{TOWN}imports/", files, format="multipart").status_code == 413


def test_a_token_sees_its_own_dataset_and_only_an_administrator_creates_one(client, make_dataset, signed_in):
    make_dataset("other")
    assert [dataset["name"] for dataset in every_row(client, "/api/v1/datasets/")] == ["town"]
    assert client.post("/api/v1/datasets/", {"name": "new"}).status_code == 403
    administrator = signed_in(User.objects.create_superuser("root"))
    assert administrator.post("/api/v1/datasets/", {"name": "new"}, "application/json").status_code == 201


def test_settings_change_but_the_name_does_not(client):
    answer = client.patch(TOWN, {"reasons_name_people": False, "name": "renamed"}).json()
    assert (answer["name"], Dataset.objects.get().reasons_name_people) == ("town", False)


@pytest.mark.parametrize(("small", "status"), [(10**9, 204), (1, 202)])
def test_deleting_a_dataset_leaves_no_row_and_spares_the_others(
    town, make_dataset, manager, api, monkeypatch, small, status
):
    monkeypatch.setattr(deleting, "ROWS_WITHIN_A_REQUEST", small)
    make_dataset("other", users={"id": ["a"]})
    assert api(manager, town).delete(TOWN).status_code == status
    for job in Job.objects.unfinished():
        run_here(job)
    assert [dataset.name for dataset in Dataset.objects.all()] == ["other"]
    assert sum(table.model.objects.count() for table in tables().values()) == 1
