"""The API's rate limit."""

import time
from collections import Counter
from typing import Any

from django.conf import settings
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle


class PerMinute(BaseThrottle):
    """Counts each token's, or signed-in account's, requests in the current minute, in this process's memory.

    DRF's own throttles copy a list of all recent requests through the cache, which costs more than a whole answer.
    """

    minute = 0
    counts: Counter[tuple[int | None, int | None]] = Counter()

    def allow_request(self, request: Request, view: Any) -> bool:
        minute = int(time.time() // 60)
        if minute != PerMinute.minute:
            PerMinute.minute, PerMinute.counts = minute, Counter()
        caller = (request.user.pk, getattr(request.auth, "token_id", None))
        self.counts[caller] += 1
        return not 0 < settings.API_REQUESTS_PER_MINUTE < self.counts[caller]

    def wait(self) -> float:
        return 60 - time.time() % 60
