from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models

LABELS = {"fields": "field_votes", "ties": "tie_scores"}
OUT_OF_DATE = {"users": -1}


def versions_then(dataset: Any, task: str, revision: int, label_edits: int) -> dict[str, int]:
    """What was stale stays so, and anything else has read the tables as they are."""
    is_stale = revision < dataset.revision or label_edits < dataset.versions.get(LABELS.get(task), 0)
    return OUT_OF_DATE if is_stale else dataset.versions


def fill_versions(apps: Apps, schema_editor: object) -> None:
    runs: Any = apps.get_model("scoring.Run").objects  # with the columns of that time
    for run in runs.select_related("dataset"):
        run.versions = versions_then(run.dataset, run.task, run.revision, run.label_edits)
        run.save(update_fields=["versions"])
    for job in apps.get_model("jobs.Job").objects.filter(task="scoring.evaluate", status="succeeded"):
        for task, result in job.result.items():
            result["versions"] = versions_then(job.dataset, task, result["revision"], result.get("label_edits", 0))
        job.save(update_fields=["result"])


class Migration(migrations.Migration):
    dependencies = [("scoring", "0003_fit_version"), ("datasets", "0005_versions"), ("jobs", "0002_broken_off")]

    operations = [
        migrations.AddField(
            "run", "versions", models.JSONField(default=dict, help_text="Of the tables and settings that it read.")
        ),
        migrations.RunPython(fill_versions, migrations.RunPython.noop),
    ]
