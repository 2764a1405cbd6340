from typing import Any

from drf_spectacular import openapi
from drf_spectacular.utils import Direction, OpenApiResponse

from socialrec.accounts.models import Role
from socialrec.api.errors import ErrorSerializer

ERRORS = {
    "400": "The request is malformed or invalid.",
    "401": "There is no token, or it is unknown or revoked.",
    "403": "The role or the token does not allow this.",
    "404": "It does not exist, or the dataset is not yours.",
    "409": "This cannot be done in the present state.",
    "429": "Too many requests. Retry-After says how long to wait.",
    "503": "The database is busy or cannot be reached.",
}
WRITE_ERRORS = {
    "413": "The body is too large.",
    "415": "The body is of a type that the endpoint does not read.",
}


class AutoSchema(openapi.AutoSchema):
    """Adds the role that an endpoint needs, and the errors that any may answer with."""

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        if operation and (role := getattr(self.view, "read_role" if self.method == "GET" else "write_role", None)):
            roles = "managers" if role == Role.MANAGER else f"{role}s and managers"
            operation["description"] = f"{operation.get('description', '')}\n\nOpen to {roles}.".strip()
        return operation

    def _get_response_bodies(self, direction: Direction = "response") -> Any:
        errors = ERRORS if self.method == "GET" else ERRORS | WRITE_ERRORS
        described = {
            status: self._get_response_for_code(OpenApiResponse(ErrorSerializer, description), status)
            for status, description in errors.items()
        }
        return dict(sorted((described | super()._get_response_bodies(direction)).items()))
