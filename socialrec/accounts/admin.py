from django.contrib import admin
from django.http import HttpRequest

from socialrec.accounts.models import Membership, Token


@admin.register(Membership)
class MembershipAdmin(admin.ModelAdmin):
    list_display = ["account", "dataset", "role"]
    list_filter = ["role", "dataset"]
    search_fields = ["account__username", "dataset__name"]
    autocomplete_fields = ["account"]


@admin.register(Token)
class TokenAdmin(admin.ModelAdmin):
    list_display = ["prefix", "name", "account", "dataset", "can_write", "created_at"]
    list_filter = ["can_write", "dataset"]
    search_fields = ["prefix", "name", "account__username"]
    readonly_fields = ["prefix", "account", "dataset", "created_at"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        """The admin could not show a new token's secret. The tokens page and the `token` command do."""
        return False
