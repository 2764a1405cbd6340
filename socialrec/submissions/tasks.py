from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from socialrec.celery import app
from socialrec.submissions.models import ANSWER_LIFETIME, Submission


@app.task(name="submissions.prune")
def prune() -> None:
    """A submission outlives its answer: a page can be reloaded for as long as its session lasts."""
    now = timezone.now()
    Submission.objects.filter(sent_at__lt=now - timedelta(seconds=settings.SESSION_COOKIE_AGE)).delete()
    Submission.objects.filter(sent_at__lt=now - ANSWER_LIFETIME, answer__gt=b"").update(answer=b"")
