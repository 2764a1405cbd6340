import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.urls import reverse

from socialrec.datasets.models import Dataset, Friendship, Person, Rating


@pytest.fixture
def root(signed_in):
    return signed_in(User.objects.create_superuser("root"))


def admin_url(model, page, *args):
    return reverse(f"admin:datasets_{model._meta.model_name}_{page}", args=args)


def test_every_model_can_be_listed_searched_filtered_and_opened(town, add_rows, root):
    add_rows(town, fields={"name": ["pets"]})
    for model in apps.get_app_config("datasets").get_models():
        listed = root.get(admin_url(model, "changelist"), {} if model is Dataset else {"dataset__id__exact": town.pk})
        assert listed.context["cl"].result_count > 0
        assert root.get(admin_url(model, "changelist"), {"q": "no such thing"}).context["cl"].result_count == 0
        assert root.get(admin_url(model, "change", model.objects.first().pk)).status_code == 200


def test_search_finds_rows_by_the_id_of_either_side(make_dataset, root):
    make_dataset(ratings={"user": ["a", "b", "b"], "item": ["x", "a", "x"]})
    assert root.get(admin_url(Rating, "changelist"), {"q": "a"}).context["cl"].result_count == 2


def test_edits_raise_the_revision_and_keep_the_counts(make_dataset, root, stored, assert_counts_are_true):
    dataset = make_dataset(ratings={"user": ["a", "b", "c"], "item": "x"})
    a, b, c = Person.objects.order_by("key")
    root.post(admin_url(Friendship, "add"), {"dataset": dataset.pk, "user": b.pk, "friend": a.pk})
    root.post(admin_url(Person, "delete", c.pk), {"post": "yes"})
    chosen = {"action": "delete_selected", "_selected_action": Rating.objects.get(user=a).pk, "post": "yes"}
    root.post(admin_url(Rating, "changelist"), chosen)
    assert (stored("friendships", "user friend"), stored("ratings", "user")) == ([("a", "b")], [("b",)])
    assert Dataset.objects.get().revision == dataset.revision + 3
    assert_counts_are_true()


def test_a_row_cannot_repeat_another_or_reach_into_another_dataset(make_dataset, root):
    dataset = make_dataset(friendships={"user": ["a"], "friend": ["b"]})
    make_dataset("other", users={"id": ["c"]})
    a, b, c = Person.objects.order_by("key")
    for user, friend in [(b, a), (a, c), (a, a)]:
        response = root.post(
            admin_url(Friendship, "add"), {"dataset": dataset.pk, "user": user.pk, "friend": friend.pk}
        )
        assert response.context["errors"]
    assert Friendship.objects.count() == 1
