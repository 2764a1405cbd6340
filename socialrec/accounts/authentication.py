"""`Authorization: Token ...`"""

from dataclasses import dataclass
from typing import Any

import orjson
from django.contrib.auth.models import User
from django.db import DEFAULT_DB_ALIAS
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from socialrec.accounts.models import Role, digest_of
from socialrec.datasets.models import Dataset
from socialrec.prepared import lookup

# A time is slow to parse, and no endpoint needs this one. It is read if it is ever asked for.
DATASET_COLUMNS = [field.attname for field in Dataset._meta.concrete_fields if field.name != "changed_at"]
# Every call pays for this, and the ORM would take ten times longer to build the query than the database to answer it.
# Nothing is cached, so a revoked token fails at once in every process.
LOOKUP = f"""
    SELECT token.id, token.can_write, account.id, account.is_superuser, member.role,
        {", ".join(f"dataset.{column}" for column in DATASET_COLUMNS)}
    FROM accounts_token token
    JOIN auth_user account ON account.id = token.account_id AND account.is_active
    JOIN datasets_dataset dataset ON dataset.id = token.dataset_id
    LEFT JOIN accounts_membership member ON member.account_id = account.id AND member.dataset_id = dataset.id
    WHERE token.digest = %s
"""


@dataclass(slots=True)
class TokenGrant:
    """What a token allows now. It is `request.auth`."""

    token_id: int
    dataset: Dataset
    role: Role | None
    can_write: bool


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate(self, request: Request) -> tuple[User, TokenGrant] | None:
        # DRF parses all the headers to read this one, so it is left only the unusual spellings and the faults.
        match request.META.get("HTTP_AUTHORIZATION", "").split(" "):
            case ["Token", key] if key.isascii() and key:
                return self.authenticate_credentials(key)
        return super().authenticate(request)

    def authenticate_credentials(self, key: str) -> tuple[User, TokenGrant]:
        rows = lookup(LOOKUP, digest_of(key))
        if not rows:
            raise AuthenticationFailed("This token is unknown or has been revoked.")
        token_id, can_write, account_id, is_superuser, role, *stored = rows[0]
        # The account's other fields are read if they are ever asked for.
        account = User.from_db(DEFAULT_DB_ALIAS, ["id", "is_superuser", "is_active"], [account_id, is_superuser, True])
        role = Role.MANAGER if is_superuser else role and Role(role)
        return account, TokenGrant(token_id, _dataset(stored), role, can_write)


def _dataset(stored: list[Any]) -> Dataset:
    """The drivers hand JSON over as text."""
    dataset = Dataset.from_db(DEFAULT_DB_ALIAS, DATASET_COLUMNS, stored)
    dataset.counts, dataset.versions = orjson.loads(dataset.counts), orjson.loads(dataset.versions)
    return dataset
