"""Bodies that travel at their client's pace, and so outside the bulkheads."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

from django.conf import settings
from django.http import StreamingHttpResponse

from socialrec.serving.bulkheads import spare_threads, waiting


class RequestBody:
    def __init__(self, stream: Any) -> None:
        self.stream = stream

    def read(self, size: int) -> bytes:
        with waiting():
            return self.stream.read(size)

    def readline(self, size: int) -> bytes:
        with waiting():
            return self.stream.readline(size)


class Download:
    """A streamed response, which counts as one of the waiting requests until the server closes it."""

    def __init__(self, response: StreamingHttpResponse) -> None:
        self.response = response
        self.is_counted = spare_threads.acquire(blocking=False)

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.response)

    def close(self) -> None:
        if self.is_counted:
            self.is_counted = False
            spare_threads.release()
        self.response.close()


def gather_body(environ: dict[str, Any]) -> None:
    """Django takes a body of unstated length for an empty one. A larger one than this is left for `Guard` to refuse."""
    body, limit = BytesIO(), settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    while body.tell() <= limit and (chunk := environ["wsgi.input"].read(2**16)):
        body.write(chunk)
    if body.tell() <= limit:
        environ |= {"CONTENT_LENGTH": str(body.tell()), "wsgi.input": body}
        body.seek(0)
