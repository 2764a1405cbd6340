from typing import Any

from drf_spectacular import openapi
from drf_spectacular.utils import Direction, OpenApiResponse

from socialrec.api.errors import ErrorSerializer

ERRORS = {
    "400": "The request is malformed or invalid.",
    "401": "There is no token, or it is unknown or revoked.",
    "403": "The role or the token does not allow this.",
    "404": "It does not exist, or the dataset is not yours.",
    "429": "Too many requests. Retry-After says how long to wait.",
    "503": "The database is busy or cannot be reached.",
}
WRITE_ERRORS = {
    "409": "This cannot be done in the present state.",
    "413": "The body is too large.",
    "415": "The body is of a type that the endpoint does not read.",
}


class AutoSchema(openapi.AutoSchema):
    """Adds the errors that any endpoint may answer with."""

    def _get_response_bodies(self, direction: Direction = "response") -> Any:
        errors = ERRORS if self.method == "GET" else ERRORS | WRITE_ERRORS
        described = {
            status: self._get_response_for_code(OpenApiResponse(ErrorSerializer, description), status)
            for status, description in errors.items()
        }
        return dict(sorted((described | super()._get_response_bodies(direction)).items()))
