from django.apps.registry import Apps
from django.db import migrations
from django.utils.text import capfirst

NAMING_PEOPLE = [
    *("datasets.Person", "datasets.Post", "datasets.Interaction"),
    *("labeling.FieldVote", "labeling.TieScore", "labeling.ScoreLink", "labeling.Pass"),
]


def forget_deleted_names(apps: Apps, schema_editor: object) -> None:
    """The admin's recent actions still name the people who were erased before this migration."""
    for model in map(apps.get_model, NAMING_PEOPLE):
        entries = apps.get_model("admin.LogEntry").objects.filter(
            content_type__app_label=model._meta.app_label, content_type__model=model._meta.model_name
        )
        logged = set(entries.values_list("object_id", flat=True))
        for gone in logged - set(map(str, model.objects.in_bulk(logged))):
            entries.filter(object_id=gone).update(object_repr=f"{capfirst(model._meta.verbose_name)} (deleted)")


class Migration(migrations.Migration):
    dependencies = [("labeling", "0002_ballot_changes"), ("admin", "0003_logentry_add_action_flag_choices")]

    operations = [migrations.RunPython(forget_deleted_names, migrations.RunPython.noop)]
