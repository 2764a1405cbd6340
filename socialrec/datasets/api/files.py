from typing import Any

from rest_framework.request import Request

from socialrec.accounts.access import DatasetApi


class FileApi(DatasetApi):
    """An endpoint that answers with a file, and so must not refuse a client for accepting no JSON."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)
