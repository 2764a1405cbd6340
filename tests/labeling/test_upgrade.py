"""The data migrations, run on rows as an earlier version left them."""

from importlib import import_module

from django.apps import apps
from django.contrib.admin.models import CHANGE, LogEntry

from labeling.models import Ballot
from socialrec.datasets.models import Person


def test_names_of_people_erased_earlier_leave_the_recent_actions(make_dataset, manager):
    make_dataset(users={"id": ["a", "z"], "name": ["Ann", "Zelda"]})
    LogEntry.objects.log_actions(manager.pk, Person.objects.all(), CHANGE)
    Person.objects.filter(key="z").delete()
    import_module("labeling.migrations.0003_forget_deleted_names").forget_deleted_names(apps, None)
    assert sorted(entry.object_repr for entry in LogEntry.objects.all()) == ["Ann", "Person (deleted)"]


def test_a_stored_ballot_learns_the_text_that_it_was_cast_on(make_campaign, join, vote):
    [kim] = join(make_campaign(), "kim")
    digests = {question.entry: question.text_digest for question in (vote(kim), vote(kim))}
    Ballot.objects.update(text_digest="")
    import_module("labeling.migrations.0002_ballot_changes").fill_digests(apps, None)
    assert dict(Ballot.objects.values_list("entry", "text_digest")) == digests
