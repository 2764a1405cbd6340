"""`Authorization: Token ...`"""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import DEFAULT_DB_ALIAS
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from socialrec.accounts.models import Role, digest_of
from socialrec.datasets.models import Dataset

# Every call pays for this, and the ORM would take ten times longer to build the query than the database to answer it.
# Nothing is cached, so a revoked token fails at once in every process.
DATASET_OF_TOKEN = """
    SELECT dataset.*, token.id AS token_id, token.can_write, token.account_id, account.is_superuser, member.role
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
    def authenticate_credentials(self, key: str) -> tuple[User, TokenGrant]:
        found: list[Any] = list(Dataset.objects.raw(DATASET_OF_TOKEN, [digest_of(key)]))
        if not found:
            raise AuthenticationFailed("This token is unknown or has been revoked.")
        row = found[0]
        # The account's other fields are read if they are ever asked for.
        known = {"id": row.account_id, "is_superuser": row.is_superuser, "is_active": True}
        account = User.from_db(DEFAULT_DB_ALIAS, list(known), list(known.values()))
        role = Role.MANAGER if row.is_superuser else row.role and Role(row.role)
        return account, TokenGrant(row.token_id, row, role, row.can_write)
