"""Encrypting a response, which may hold a new password, token or session, so that it can be given again."""

import json
import zlib
from base64 import urlsafe_b64encode
from dataclasses import asdict, dataclass
from typing import Self

from cryptography.fernet import Fernet
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.response import ResponseHeaders


@dataclass(frozen=True)
class Answer:
    status: int
    headers: dict[str, str]
    cookies: list[str]
    body: str
    # The cookies that tell the sender's browser, before and after this answer: signing in changes them.
    senders: list[list[str]]

    @classmethod
    def of(cls, request: HttpRequest, response: HttpResponse) -> Self:
        later_cookies = request.COOKIES | {name: cookie.value for name, cookie in response.cookies.items()}
        return cls(
            status=response.status_code,
            headers=dict(response.headers),
            cookies=[cookie.OutputString() for cookie in response.cookies.values()],
            body=response.content.decode("latin-1"),  # maps any bytes to text and back
            senders=[_sender(request.COOKIES), _sender(later_cookies)],
        )

    @classmethod
    def decrypt(cls, ciphertext: bytes, key: bytes) -> Self:
        return cls(**json.loads(zlib.decompress(Fernet(urlsafe_b64encode(key)).decrypt(ciphertext))))

    def encrypt(self, key: bytes) -> bytes:
        return Fernet(urlsafe_b64encode(key)).encrypt(zlib.compress(json.dumps(asdict(self)).encode()))

    def is_for(self, request: HttpRequest) -> bool:
        return _sender(request.COOKIES) in self.senders

    def response(self) -> HttpResponse:
        location = self.headers.get("Location")
        response = HttpResponseRedirect(location) if location else HttpResponse()
        response.status_code = self.status
        response.headers = ResponseHeaders(self.headers)
        response.content = self.body.encode("latin-1")
        for cookie in self.cookies:
            response.cookies.load(cookie)
        return response


def _sender(cookies: dict[str, str]) -> list[str]:
    return [cookies.get(name, "") for name in (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME)]
