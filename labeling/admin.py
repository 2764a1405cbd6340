from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from labeling.models import Ballot, Campaign, Entry, FieldVote, Pass, ScoreLink, TieScore, Voter
from socialrec.datasets.admin_base import QuickAdmin, RowAdmin


@admin.register(FieldVote)
class FieldVoteAdmin(RowAdmin):
    list_display = ["document", "field", "region", "voter", "overrides", "dataset"]
    list_filter = ["dataset", "region", "overrides"]
    search_fields = ["document", "voter", "field"]


@admin.register(TieScore)
class TieScoreAdmin(RowAdmin):
    list_display = ["user", "friend", "score", "dataset"]
    search_fields = ["user", "friend"]


class CollectingAdmin(QuickAdmin):
    """For rows that the labeling pages create and keep in step with each other. Only `editable` may be changed."""

    editable: tuple[str, ...] = ()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [field.name for field in self.model._meta.fields if field.editable and field.name not in self.editable]


class QueueAdmin(CollectingAdmin):
    """A queue's parts go only with their campaign or dataset: one alone would leave the seats miscounted."""

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        own_page = f"/{self.opts.app_label}/{self.opts.model_name}/" in request.path
        return not own_page and super().has_delete_permission(request, obj)


@admin.register(Campaign)
class CampaignAdmin(CollectingAdmin):
    editable = ("name", "guidelines", "open")
    list_display = ["name", "dataset", "selection", "size", "votes_per_document", "open", "created"]
    list_filter = ["dataset", "open", "selection"]
    search_fields = ["name"]


@admin.register(Entry)
class EntryAdmin(QueueAdmin):
    list_display = ["document", "campaign", "position", "seats"]
    list_filter = ["campaign"]
    search_fields = ["document__exact"]


@admin.register(Voter)
class VoterAdmin(QueueAdmin):
    list_display = ["name", "campaign", "voted"]
    list_filter = ["campaign"]
    search_fields = ["name"]


@admin.register(Ballot)
class BallotAdmin(QueueAdmin):
    list_display = ["entry", "voter", "state", "changed", "seconds"]
    list_filter = ["voter__campaign", "state"]
    search_fields = ["voter__name", "entry__document__exact"]


@admin.register(ScoreLink)
class ScoreLinkAdmin(CollectingAdmin):
    editable = ("expires", "revoked")
    list_display = ["person", "dataset", "expires", "revoked"]
    list_filter = ["dataset", "revoked"]
    search_fields = ["person__key__exact", "person__name"]


@admin.register(Pass)
class PassAdmin(CollectingAdmin):
    list_display = ["user", "friend"]
    list_filter = ["user__dataset"]
    search_fields = ["user__key__exact", "user__name", "friend__key__exact", "friend__name"]
