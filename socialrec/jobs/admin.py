from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from socialrec.jobs import queue
from socialrec.jobs.models import Job, Worker


class RecordAdmin(admin.ModelAdmin):
    """Workers write these rows, and an edit by hand would break their leases."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(Job)
class JobAdmin(RecordAdmin):
    list_display = ["title", "dataset", "status", "attempt", "worker", "created_at", "finished_at"]
    list_filter = ["status", "dataset", "task"]
    search_fields = ["title", "error"]
    actions = ["cancel", "retry"]

    @admin.action(description="Cancel selected jobs", permissions=["delete"])
    def cancel(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        self.message_user(request, f"Cancelled {sum(queue.cancel(job) for job in jobs)} of {len(jobs)}.")

    @admin.action(description="Retry selected jobs", permissions=["delete"])
    def retry(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        self.message_user(request, f"Queued {sum(queue.retry(job) for job in jobs)} of {len(jobs)}.")


@admin.register(Worker)
class WorkerAdmin(RecordAdmin):
    list_display = ["name", "lease_until"]
    list_filter = ["lease_until"]
    search_fields = ["name"]
