from typing import Any

from django import forms
from django.contrib import admin

from scoring.models import Erasure, RankedList, Run, TaskSettings
from scoring.planning import check_method
from socialrec.datasets.admin_base import QuickAdmin
from socialrec.jobs.admin import RecordAdmin


class TaskSettingsForm(forms.ModelForm):
    def clean(self) -> dict[str, Any]:
        from scoring.parameters import check_params

        super().clean()
        given = self.cleaned_data
        if "task" in given and "params" in given:
            given["params"] = given["params"] or {}
            if not isinstance(given["params"], dict):
                raise forms.ValidationError({"params": 'Give an object, such as {"alpha": 0.8}.'})
            check_method(given["task"], given.get("default_method"))
            check_params(given["task"], given["params"])
        return given


@admin.register(TaskSettings)
class TaskSettingsAdmin(admin.ModelAdmin):
    form = TaskSettingsForm
    list_display = ["dataset", "task", "default_method"]
    list_filter = ["dataset", "task"]
    search_fields = ["dataset__name", "default_method"]


@admin.register(Run)
class RunAdmin(RecordAdmin):
    list_display = ["id", "dataset", "task", "method", "revision", "published_at", "replaced_at"]
    list_filter = ["dataset", "task", "method"]
    search_fields = ["dataset__name", "method"]
    exclude = ["file"]


@admin.register(RankedList)
class RankedListAdmin(RecordAdmin, QuickAdmin):
    list_display = ["id", "run", "person_id"]
    list_filter = ["run"]
    list_select_related = ["run"]
    search_fields = ["person_id__exact"]


@admin.register(Erasure)
class ErasureAdmin(RecordAdmin):
    list_display = ["erased_at", "dataset", "revision"]
    list_filter = ["dataset"]
    search_fields = ["dataset__name"]
