"""A form that is sent twice acts once, and gets its first answer again.

Django masks the CSRF token afresh for each page that it renders, so the token serves as an idempotency key, and a form
needs nothing but `{% csrf_token %}`. The key that encrypts the answer is derived from the post, which is not stored.
"""

import hashlib
import json
import logging
from dataclasses import dataclass
from typing import Any, Self

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.shortcuts import render
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.utils.crypto import salted_hmac

from socialrec.middleware import Handler
from socialrec.submissions.answers import Answer
from socialrec.submissions.models import ABANDONED_AFTER, ANSWER_LIFETIME, Submission

logger = logging.getLogger(__name__)
# submitting.js adds this field, with a new value whenever a visitor edits a form or comes back to it.
NONCE_FIELD = "submission"
CLAIM = "socialrec.submission"


@dataclass(frozen=True)
class Post:
    form: str
    digest: str
    key: bytes

    @classmethod
    def of(cls, request: HttpRequest) -> Self | None:
        """None unless it comes from a rendered form. A program may send the cookie's token, which never changes."""
        token = request.POST.get("csrfmiddlewaretoken", "")
        if len(token) != CSRF_TOKEN_LENGTH:
            return None
        form = [request.path, token, request.POST.get(NONCE_FIELD)]
        files = [(name, file.name, _checksum(file)) for name in request.FILES for file in request.FILES.getlist(name)]
        whole = [form, sorted(request.POST.lists()), files]
        return cls(_hmac("form", form).hex(), _hmac("digest", whole).hex(), _hmac("key", whole))


class SubmitOnce:
    """Listed before the session's middleware, to see the cookies that it sets, and so before the CSRF check too:
    signing in changes the CSRF secret, and the second click would be refused.
    """

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if post := request.META.pop(CLAIM, None):
            try:
                _finish(post, request, response)
            except DatabaseError as error:
                # The action is done, and this may be the only copy of a new password.
                logger.warning("The answer to a form could not be stored: %s", error)
        return response

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        is_checked = settings.CSRF_COOKIE_NAME in request.COOKIES and not getattr(view, "csrf_exempt", False)
        post = Post.of(request) if request.method == "POST" and is_checked else None
        if post is None:
            return None
        submission, is_new = Submission.objects.get_or_create(digest=post.digest, defaults={"form": post.form})
        if is_new or _take_over(submission):
            request.META[CLAIM] = post
            return None
        response = _repeat(post, submission, request)
        add_never_cache_headers(response)
        return response


def _take_over(submission: Submission) -> bool:
    now = timezone.now()
    if submission.answer is not None or submission.sent_at > now - ABANDONED_AFTER:
        return False
    unchanged = Submission.objects.filter(pk=submission.pk, sent_at=submission.sent_at, answer=None)
    return bool(unchanged.update(sent_at=now))


def _finish(post: Post, request: HttpRequest, response: HttpResponseBase) -> None:
    own = Submission.objects.filter(pk=post.digest)
    if response.status_code >= 400 or not isinstance(response, HttpResponse):
        own.delete()  # A failure may be tried again, and a download fetched again.
        return
    own.update(answer=Answer.of(request, response).encrypt(post.key))
    # Only a form's latest values count as a repeat: sending A, then B, then A again must end with A.
    Submission.objects.filter(form=post.form, answer__isnull=False).exclude(pk=post.digest).delete()


def _repeat(post: Post, submission: Submission, request: HttpRequest) -> HttpResponse:
    if submission.answer is None:
        return _under_way(request)
    if submission.answer and submission.sent_at > timezone.now() - ANSWER_LIFETIME:
        answer = Answer.decrypt(bytes(submission.answer), post.key)
        if answer.is_for(request):
            return answer.response()
    return render(request, "pages/already_sent.html", status=409)


def _under_way(request: HttpRequest) -> HttpResponse:
    """The browser waits, so that no thread has to: this page sends the form again. It cannot do so with files."""
    can_resend = not request.FILES and "HX-Request" not in request.headers
    fields = list(request.POST.lists()) if can_resend else []
    response = render(request, "pages/under_way.html", {"fields": fields}, status=202 if can_resend else 409)
    response["Retry-After"] = 1
    return response


def _hmac(purpose: str, value: object) -> bytes:
    return salted_hmac(f"submission {purpose}", json.dumps(value), algorithm="sha256").digest()


def _checksum(file: UploadedFile) -> str:
    checksum = hashlib.sha256()
    for chunk in file.chunks():
        checksum.update(chunk)
    file.seek(0)
    return checksum.hexdigest()
