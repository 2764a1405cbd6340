from typing import Any

from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.core.files.uploadhandler import FileUploadHandler
from django.template.defaultfilters import filesizeformat

from socialrec.datasets import limits


class UploadLimit(FileUploadHandler):
    """Refuses before any byte is stored. The CSRF check reads a whole form before the view can ask who sent it."""

    def handle_raw_input(self, input_data: Any, META: Any, content_length: int, *args: Any, **kwargs: Any) -> None:
        if content_length > limits.FILE_BYTES:
            raise RequestDataTooBig(f"The upload is over the limit of {filesizeformat(limits.FILE_BYTES)}.")

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        account = getattr(self.request, "user", None)
        if not (account and account.is_authenticated):
            raise PermissionDenied("Sign in to upload files.")

    def receive_data_chunk(self, raw_data: bytes, start: int) -> bytes:
        return raw_data

    def file_complete(self, file_size: int) -> None:
        return None
