from datetime import timedelta
from unittest.mock import Mock

import pandas as pd
import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.utils import timezone

from scoring.methods.base import CannotFit
from scoring.models import Erasure, RankedList, Run
from scoring.runs import store, upkeep
from scoring.runs.current import SCORE_TASK, current_run, current_runs, fitted, start_scoring
from scoring.runs.load import load
from scoring.runs.plan import CannotScore, plan
from scoring.runs.prune import GRACE, cache_folder, prune
from scoring.task_settings import set_default_method, update_params
from socialrec.datasets.erasing import delete_dataset, erase_person
from socialrec.datasets.models import Dataset, Person
from socialrec.datasets.revisions import note_rows
from socialrec.datasets.writing import changing, import_frames
from socialrec.jobs.models import Job, Status
from socialrec.jobs.queue import create, retry
from socialrec.jobs.waiting import run_here

CHATS = {"user": ["a", "a", "b"], "to_user": ["b", "c", "c"], "type": "chat", "count": [5, 1, 2]}


@pytest.fixture
def chatty(make_dataset):
    return make_dataset(interactions=CHATS)


def ran(dataset, **params):
    job = create(SCORE_TASK, dataset, "Score", params)
    run_here(job)
    job.refresh_from_db()
    return job


def scoring_jobs():
    return Job.objects.filter(task=SCORE_TASK, status=Status.QUEUED)


def test_a_plan_runs_what_a_task_depends_on_first():
    counts = {"ratings": 1, "interactions": 1, "documents": 1}
    assert plan(counts, "items", "srui", set()) == [("fields", "three-way"), ("ties", "afp-ih"), ("items", "srui")]


def test_a_plan_leaves_out_what_would_tell_the_task_nothing():
    assert plan({"ratings": 1, "follows": 1}, "items", "srui", set()) == [("items", "srui")]


def test_a_baseline_is_scored_again_only_once_it_is_in_use():
    assert ("ties", "count") not in plan({"follows": 1}, None, None, set())
    assert ("ties", "count") in plan({"follows": 1}, None, None, {("ties", "count")})


@pytest.mark.parametrize(
    ("counts", "task", "method", "message"),
    [
        ({}, None, None, "nothing to score"),
        ({"follows": 1}, "items", None, "Import ratings"),
        ({"follows": 1}, "ties", "srui", "Choose from: .*afp-ih"),
        ({"follows": 1}, None, "srui", "No task that this dataset supports"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(counts, task, method, message):
    with pytest.raises(CannotScore, match=message):
        plan(counts, task, method, set())


def test_a_run_records_what_made_it(make_dataset):
    dataset = make_dataset(posts={"id": ["p"], "user": ["a"], "text": ["football"]})
    update_params(dataset, "fields", alpha=0.9)
    ran(dataset, task="fields", method="three-way", seed=7)
    run = current_run(dataset, "fields", "three-way")
    assert (run.params["alpha"], run.params["beta"], run.seed, run.revision) == (0.9, 0.7, 7, dataset.revision)


def test_bad_settings_fail_the_job_with_their_cause(make_dataset):
    dataset = make_dataset(posts={"id": ["p"], "user": ["a"], "text": ["football"]})
    update_params(dataset, "fields", alpha="high")
    job = ran(dataset, task="fields", method="three-way")
    assert job.status == Status.FAILED
    assert "alpha" in job.error


def test_each_method_has_its_own_current_run_and_a_manager_chooses_the_default(chatty, score):
    published, count = score(chatty, "ties", "afp-ih"), score(chatty, "ties", "count")
    assert current_run(chatty, "ties") == published
    set_default_method(chatty, "ties", "count")
    assert current_run(chatty, "ties") == count


def test_readers_keep_the_last_run_when_a_job_breaks_and_a_retry_publishes_once(chatty, score, monkeypatch):
    good = score(chatty, "ties", "count")
    with monkeypatch.context() as broken:
        broken.setattr(store, "insert_lists", lambda *_: 1 / 0)
        job = ran(chatty, task="ties", method="count")
    assert (job.status, current_run(chatty, "ties", "count")) == (Status.FAILED, good)
    retry(job)
    run_here(job)
    assert current_run(chatty, "ties", "count") == Run.objects.get(job=job, published_at__isnull=False)


def test_a_run_of_older_data_never_replaces_one_of_newer(chatty, score):
    newer = score(chatty, "ties", "count")
    store.publish(Run.objects.create(dataset=chatty, task="ties", method="count", revision=newer.revision - 1))
    assert current_run(chatty, "ties", "count") == newer


def test_parts_store_the_same_lists_as_one_process(chatty, score, settings):
    def lists(run):
        return {row.person_id: bytes(row.entries) for row in RankedList.objects.filter(run=run)}

    whole = score(chatty, "ties", "afp-ih")
    settings.REDIS_URL, settings.PEOPLE_PER_PART = "redis://unused", 1
    split = score(chatty, "ties", "afp-ih")
    assert split.job.parts.count() == 3
    assert (split.layout, lists(split)) == (whole.layout, lists(whole))
    for days, parts in ((6, 3), (8, 0)):
        Job.objects.filter(pk=split.job_id).update(finished_at=timezone.now() - timedelta(days=days))
        prune()
        assert Job.objects.get(pk=split.job_id).parts.count() == parts
    assert lists(split) == lists(whole)


def test_a_replaced_run_is_pruned_with_its_file_after_a_while(chatty, score, django_capture_on_commit_callbacks):
    old, new = score(chatty, "ties", "count"), score(chatty, "ties", "count")
    assert Run.objects.count() == 2
    Run.objects.filter(pk=old.pk).update(replaced_at=timezone.now() - 2 * GRACE)
    Run.objects.create(dataset=chatty, task="ties", method="count", revision=1)  # left by a job that died
    with django_capture_on_commit_callbacks(execute=True):
        prune()
    assert list(Run.objects.all()) == [new]
    assert set(RankedList.objects.values_list("run", flat=True)) == {new.pk}
    assert [default_storage.exists(run.file.name) for run in (old, new)] == [False, True]


def test_pressing_score_twice_queues_one_job(chatty, manager):
    assert start_scoring(chatty, manager) == start_scoring(chatty, manager)


def test_a_schedule_scores_again_only_when_due_and_changed(chatty, score, add_rows):
    score(chatty, "ties", "count")
    chatty.rescore_hours = 1
    chatty.save()
    Job.objects.update(created_at=timezone.now() - timedelta(hours=2))
    upkeep.rescore_due()
    assert not scoring_jobs()

    add_rows(chatty, follows={"user": ["a"], "friend": ["d"]})
    Job.objects.update(created_at=timezone.now() - timedelta(minutes=30))
    upkeep.rescore_due()
    assert not scoring_jobs()

    Job.objects.update(created_at=timezone.now() - timedelta(hours=2))
    upkeep.rescore_due()
    upkeep.rescore_due()
    assert scoring_jobs().count() == 1


def test_erasing_a_person_drops_their_lists_and_fits_again(chatty, score, django_capture_on_commit_callbacks):
    score(chatty, "ties", "count")
    person = Person.objects.get(key="a")
    erased = person.pk
    with django_capture_on_commit_callbacks(execute=True):
        erase_person(chatty, person)
    assert not RankedList.objects.filter(person_id=erased)
    assert not cache_folder(chatty.pk).exists()
    assert [job.params["task"] for job in scoring_jobs()] == ["ties"]


def test_an_erasure_that_leaves_nothing_to_score_retires_the_runs(
    make_dataset, score, django_capture_on_commit_callbacks
):
    dataset = make_dataset(follows={"user": ["a"], "friend": ["b"]})
    score(dataset, "ties", "count")
    with django_capture_on_commit_callbacks(execute=True):
        erase_person(dataset, Person.objects.get(key="a"))
    assert not current_runs(dataset)


def test_deleting_a_dataset_deletes_its_files(chatty, score, django_capture_on_commit_callbacks):
    run, cache = score(chatty, "ties", "count"), cache_folder(chatty.pk)
    with django_capture_on_commit_callbacks(execute=True):
        delete_dataset(chatty)
    assert not default_storage.exists(run.file.name)
    assert not cache.exists()


def test_a_baseline_that_was_made_the_default_is_scored(chatty, score):
    set_default_method(chatty, "ties", "count")
    assert score(chatty, "ties").method == "count"


def test_a_first_run_that_is_under_way_at_an_erasure_is_made_again(chatty, django_capture_on_commit_callbacks):
    create(SCORE_TASK, chatty, "Score", {"task": "ties", "method": "count"}, status=Status.RUNNING)
    with django_capture_on_commit_callbacks(execute=True):
        erase_person(chatty, Person.objects.get(key="a"))
    assert [job.params for job in scoring_jobs()] == [{"task": "ties", "method": "count"}]


@pytest.fixture
def talkative(make_dataset):
    """Its items read its ties, which read its fields."""
    posts = {"id": ["p"], "user": ["a"], "text": ["football"]}
    return make_dataset(interactions=CHATS, posts=posts, ratings={"user": ["b", "c"], "item": ["x", "y"]})


def tasks_scored(dataset, **params):
    return [run["task"] for run in ran(dataset, **{"task": "items", "method": "srui"} | params).result["runs"]]


def test_a_run_that_is_up_to_date_is_read_and_not_fitted_again(talkative):
    assert tasks_scored(talkative) == ["fields", "ties", "items"]
    weights = fitted(current_run(talkative, "items")).method.weights
    assert tasks_scored(talkative) == ["items"]
    assert weights.any()
    assert (fitted(current_run(talkative, "items")).method.weights == weights).all()
    assert tasks_scored(talkative, task=None, method="afp-ih") == ["ties"]


@pytest.mark.parametrize(
    ("change", "again"),
    [
        (lambda d: import_frames(d, {"users": pd.DataFrame({"id": ["0"]})}), ["fields", "ties"]),
        (lambda d: update_params(d, "fields", alpha=0.9), ["fields", "ties"]),
        (lambda d: update_params(d, "ties", weights=[1, 0, 0]), ["ties"]),
        (lambda d: note_rows(d, "field_votes", 0), ["fields", "ties"]),
        (lambda d: note_rows(d, "tie_scores", 0), ["ties"]),
        (lambda d: ran(d, task="ties", method="afp-ih", seed=5), ["fields", "ties"]),
        (lambda d: default_storage.delete(current_run(d, "ties").file.name), ["ties"]),
    ],
)
def test_whatever_a_change_reaches_is_fitted_again(talkative, change, again):
    tasks_scored(talkative)
    change(talkative)
    assert tasks_scored(talkative) == [*again, "items"]


def test_a_run_that_went_without_the_task_before_says_so_and_is_never_taken_over(talkative, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr("scoring.methods.fields.space.open_pretrained", Mock(side_effect=CannotFit("No model.")))
        assert ran(talkative, task="items", method="srui").status == Status.FAILED
    for task in ("ties", "items"):
        assert current_run(talkative, task).notes == ["Activity fields could not be scored, so this run goes without."]
    assert tasks_scored(talkative) == ["fields", "ties", "items"]


def test_a_retry_replaces_the_runs_that_went_without_the_task_before(talkative, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr("scoring.methods.fields.space.open_pretrained", Mock(side_effect=CannotFit("No model.")))
        job = ran(talkative, task="items")
    whole = current_run(talkative, "items", "influence")
    retry(job)
    run_here(job)
    assert [current_run(talkative, task, method).notes for task, method in (("ties", "afp-ih"), ("items", "srui"))] == [
        [],
        [],
    ]
    assert current_run(talkative, "items", "influence") == whole


def test_a_new_label_makes_the_runs_that_read_it_stale_and_due(talkative, api, manager):
    tasks_scored(talkative)
    talkative.rescore_hours = 1
    talkative.save()
    Job.objects.update(created_at=timezone.now() - timedelta(hours=2))
    note_rows(talkative, "tie_scores", 0)
    client, url = api(manager, talkative), "/api/v1/datasets/town/users/a/{}/"
    assert [client.get(url.format(name)).json()["run"]["stale"] for name in ("friends", "items")] == [True, True]
    assert not current_run(talkative, "fields").is_stale(Dataset.objects.get())
    upkeep.rescore_due()
    assert scoring_jobs().count() == 1


def test_runs_that_learned_from_an_erased_person_go_after_a_day_even_if_no_job_replaced_them(chatty, score):
    score(chatty, "ties", "count")
    erase_person(chatty, Person.objects.get(key="a"))
    replaced = score(chatty, "ties", "afp-ih")
    upkeep.complete_erasures()
    assert current_runs(chatty).count() == 2
    Erasure.objects.update(erased_at=timezone.now() - upkeep.ERASURE_DEADLINE)
    upkeep.complete_erasures()
    assert list(current_runs(chatty)) == [replaced]
    assert not cache_folder(chatty.pk).exists()
    assert not Erasure.objects.exists()


def test_changed_settings_make_a_run_stale_and_a_default_spelled_out_does_not(chatty, score):
    run = score(chatty, "ties", "afp-ih")
    update_params(chatty, "ties", **run.params)
    assert not run.is_stale(Dataset.objects.get())
    update_params(chatty, "ties", weights=[1, 0, 0])
    assert run.is_stale(Dataset.objects.get())
    assert not score(chatty, "ties", "afp-ih").is_stale(Dataset.objects.get())


def test_a_link_with_a_negative_weight_reaches_no_method(make_dataset):
    links = {"user": "a", "friend": ["b", "c", "d"], "weight": [1, -1, None]}
    data = load(make_dataset(follows=links, friendships=links), {"follows", "friendships"}).data
    assert set(data.users["id"][data.links["friend"]]) == {"a", "b", "d"}


def test_the_admin_finds_a_stored_list_by_its_persons_own_id(chatty, score, admin_client):
    score(chatty, "ties", "count")
    found = admin_client.get("/admin/scoring/rankedlist/", {"q": "a"}).context["cl"].result_list
    assert [ranked.person_key for ranked in found] == ["a"]


def test_a_run_is_stale_only_when_a_table_that_it_reads_has_changed(make_dataset, score, add_rows):
    dataset = make_dataset(interactions=CHATS, contacts={"sender": ["a"], "recipient": ["b"]}, items={"id": ["x"]})
    ties, matches = score(dataset, "ties", "count"), score(dataset, "matches", "acceptance")
    add_rows(dataset, contacts={"sender": ["b"], "recipient": ["c"]}, ratings={"user": ["a"], "item": ["x"]})
    assert (ties.changes_since(dataset), matches.changes_since(dataset)) == ([], ["contacts"])
    with changing(dataset):
        Person.objects.filter(key="a").update(active=False)
    assert ties.changes_since(dataset) == ["users"]


def steps_scored(dataset, **params):
    job = ran(dataset, **params)
    assert job.status == Status.SUCCEEDED, job.error
    return {(run["task"], run["method"]) for run in job.result["runs"]}


def test_a_plain_score_fits_only_what_a_change_reaches_unless_it_is_forced(talkative, add_rows):
    everything = steps_scored(talkative)
    assert steps_scored(talkative) == set()
    add_rows(talkative, posts={"id": ["q"], "user": ["b"], "text": ["noodles"]})
    spared = everything - steps_scored(talkative)
    assert spared == {("items", "influence"), ("influence", "influence"), ("influence", "activity")}
    assert not any(run.is_stale(Dataset.objects.get(pk=talkative.pk)) for run in current_runs(talkative))
    assert steps_scored(talkative, force=True) == everything


@pytest.fixture
def wordy(make_dataset, monkeypatch):
    """Two more posts are few, and three are not."""
    monkeypatch.setattr("scoring.runs.freshness.FEW_POSTS", 0.2)
    posts = {"id": list("01234567"), "user": list("abababab"), "text": "football"}
    return make_dataset(interactions=CHATS, posts=posts, ratings={"user": ["a", "b"], "item": ["x", "y"]})


def stale_tasks(dataset):
    dataset.refresh_from_db()
    return {run.task for run in current_runs(dataset) if run.is_stale(dataset)}


def test_a_few_new_posts_leave_items_and_suggestions_as_they_are_until_they_add_up(wordy, add_rows, api, manager):
    steps_scored(wordy)
    add_rows(wordy, posts={"id": ["q"], "user": ["b"], "text": ["noodles"]})
    assert stale_tasks(wordy) == {task for task, _ in steps_scored(wordy)} == {"fields", "ties", "feed"}
    assert stale_tasks(wordy) == steps_scored(wordy) == set()
    api(manager, wordy).post(f"/api/v1/datasets/{wordy}/posts/", {"id": "r", "user": "a", "text": "tea"})
    assert stale_tasks(wordy) == {"fields", "ties", "feed"}
    add_rows(wordy, posts={"id": ["s"], "user": ["b"], "text": ["rice"]})
    assert {"items", "suggestions"} <= stale_tasks(wordy) & {task for task, _ in steps_scored(wordy)}


@pytest.mark.parametrize("change", ["imported edit", "posted edit", "deletion", "swap", "many at once"])
def test_no_run_passes_over_any_other_change_to_the_posts(wordy, add_rows, api, manager, change):
    steps_scored(wordy)
    address, client = f"/api/v1/datasets/{wordy}/posts/", api(manager, wordy)
    if change == "imported edit":
        add_rows(wordy, posts={"id": ["0", "q"], "user": "a", "text": "noodles"})
    elif change == "posted edit":
        client.post(address, [{"id": name, "user": "a", "text": "noodles"} for name in "0q"], format="json")
    elif change == "deletion":
        client.delete(f"{address}?id=0")
    elif change == "swap":
        posts = pd.DataFrame({"id": list("q1234567"), "user": list("abababab"), "text": "football"})
        import_frames(wordy, {"posts": posts}, replace=True)
    else:
        add_rows(wordy, posts={"id": list("qrs"), "user": "a", "text": "noodles"})
    assert {"items", "suggestions"} <= stale_tasks(wordy) & {task for task, _ in steps_scored(wordy)}


def test_a_plain_score_fits_what_the_input_hash_cannot_vouch_for(make_dataset, settings, monkeypatch):
    dataset = make_dataset(posts={"id": ["p"], "user": ["a"], "text": ["football"]})
    everything = steps_scored(dataset)
    steps_scored(dataset, task="fields")
    assert steps_scored(dataset) == {("feed", "auto")}  # it is older than the run that it reads
    with monkeypatch.context() as tomorrow:
        tomorrow.setattr("scoring.runs.fit.SETTLED_FOR", timedelta(0))
        assert steps_scored(dataset) == everything
    settings.WORD_VECTORS = None
    monkeypatch.setattr("scoring.methods.models.text.hub.download", Mock(side_effect=OSError))
    assert steps_scored(dataset) == steps_scored(dataset) == everything


def test_matches_that_went_without_the_text_model_are_not_up_to_date(make_dataset, settings, monkeypatch):
    settings.WORD_VECTORS = None
    monkeypatch.setattr("scoring.methods.models.text.hub.download", Mock(side_effect=OSError))
    dataset = make_dataset(
        users={"id": ["a", "b"], "wants": ["speaking in public", ""], "offers": ["", "giving talks"]}
    )
    update_params(dataset, "matches", pairs=[{"wants": "wants", "offers": "offers"}])
    assert ("matches", "auto") in steps_scored(dataset) & steps_scored(dataset)


def test_no_run_is_up_to_date_after_an_upgrade_or_new_vectors_under_the_old_name(
    make_dataset, settings, monkeypatch, tmp_path
):
    dataset, vectors = make_dataset(posts={"id": ["p"], "user": ["a"], "text": ["football"]}), tmp_path / "words.txt"
    settings.WORD_VECTORS = str(vectors)
    vectors.write_text("1 2\nfootball 1 0\n")
    everything = steps_scored(dataset)
    assert steps_scored(dataset) == set()
    vectors.write_text("2 2\nfootball 1 0\nnoodles 0 1\n")
    assert steps_scored(dataset) == everything
    monkeypatch.setattr("scoring.runs.freshness._code_digest", lambda: "of another release")
    assert steps_scored(dataset) == everything


def test_the_command_says_what_is_up_to_date(make_dataset, capsys):
    name = make_dataset(posts={"id": ["p"], "user": ["a"], "text": ["football"]}).name
    printed = []
    for options in ([], [], ["--force"]):
        call_command("score", name, *options)
        printed.append(capsys.readouterr().out)
    assert [text.count("Scored") for text in printed] == [3, 0, 3]
    assert printed[1].startswith("Up to date: fields by auto, ")


def test_the_api_can_force_a_score(make_dataset, api, manager):
    dataset = make_dataset(posts={"id": ["p"], "user": ["a"], "text": ["football"]})
    everything, fitted_again = steps_scored(dataset), []
    for asked in ({}, {"force": True}):
        job = Job.objects.get(pk=api(manager, dataset).post(f"/api/v1/datasets/{dataset}/runs/", asked).json()["id"])
        fitted_again.append(steps_scored(dataset, **job.params))
    assert fitted_again == [set(), everything]
