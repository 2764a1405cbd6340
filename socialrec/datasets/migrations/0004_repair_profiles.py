import json
import re
from typing import Any

from django.apps.registry import Apps
from django.db import migrations

COLUMNS = {"id", "name", "active", "joined", "fans", "eliteyears", "compliments"}


def as_text(value: Any) -> str:
    if isinstance(value, list):
        return "|".join(filter(None, map(as_text, value)))
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.replace("\0", "").encode(errors="replace").decode()


def repaired(profile: Any) -> dict[str, str]:
    """Attribute to text. What had no name of its own is kept as `profile_text`."""
    attributes: dict[str, str] = {}
    for header, value in (profile if isinstance(profile, dict) else {"": profile}).items():
        name = as_text(header) or "profile_text"
        if re.sub(r"[\W_]+", "", name.casefold()) in COLUMNS:
            name = f"profile_{name}"
        attributes[name] = "|".join(filter(None, [attributes.get(name), as_text(value)]))
    return {name: text for name, text in attributes.items() if text}


def repair_profiles(apps: Apps, schema_editor: object) -> None:
    """The admin used to store any JSON, which export and scoring cannot read."""
    people = apps.get_model("datasets.Person").objects
    stored = people.values_list("pk", "profile").iterator()
    faulty = {pk: profile for pk, profile in stored if repaired(profile) != profile}
    for pk, profile in faulty.items():
        people.filter(pk=pk).update(profile=repaired(profile))


class Migration(migrations.Migration):
    dependencies = [("datasets", "0003_reasons_name_buyers")]

    operations = [migrations.RunPython(repair_profiles, migrations.RunPython.noop)]
