from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command

from socialrec.datasets.models import Person


@pytest.mark.parametrize(
    ("stored", "repaired"),
    [
        (["a", "b"], {"profile_text": "a|b"}),
        (3, {"profile_text": "3"}),
        ({"name": "Al", "age": 31, "pet": None}, {"profile_name": "Al", "age": "31"}),
        ({"home": {"town": "York"}}, {"home": '{"town": "York"}'}),
    ],
)
def test_a_profile_that_an_earlier_admin_stored_is_repaired(make_dataset, score, tmp_path, stored, repaired):
    dataset = make_dataset(users={"id": ["a", "b"], "city": "York"}, ratings={"user": ["a", "b"], "item": ["x", "y"]})
    Person.objects.filter(key="a").update(profile=stored)
    import_module("socialrec.datasets.migrations.0004_repair_profiles").repair_profiles(apps, None)
    assert dict(Person.objects.values_list("key", "profile")) == {"a": repaired, "b": {"city": "York"}}
    call_command("export", "town", tmp_path / "copy")
    assert next(iter(repaired)) in (tmp_path / "copy" / "users.csv").read_text()
    assert score(dataset, "items", "popularity")
