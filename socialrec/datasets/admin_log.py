"""The admin's recent actions, which keep a copy of each row's name."""

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.utils.text import capfirst

NAME_LENGTH = 200  # of `LogEntry.object_repr`


def refresh_log(logged: set[type[models.Model]]) -> None:
    """Name each entry of these models after its row as it is now, and after nobody if the row is gone.

    Entries are not picked by person, since a row that was deleted or handed over no longer says whose it was.
    """
    for model, content_type in ContentType.objects.get_for_models(*logged).items():
        gone = f"{capfirst(model._meta.verbose_name)} (deleted)"
        entries = LogEntry.objects.filter(content_type=content_type).exclude(object_repr=gone)
        rows = model._default_manager.select_related().in_bulk({int(entry.object_id or 0) for entry in entries})
        outdated = []
        for entry in entries:
            name = str(rows.get(int(entry.object_id or 0), gone))[:NAME_LENGTH]
            if name != entry.object_repr:
                entry.object_repr = name
                outdated.append(entry)
        LogEntry.objects.bulk_update(outdated, ["object_repr"])
