"""`Authorization: Token ...`"""

from dataclasses import dataclass

from django.contrib.auth.models import User
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from socialrec.accounts.models import Role, Token, digest_of
from socialrec.accounts.roles import role_of
from socialrec.datasets.models import Dataset


@dataclass(slots=True)
class TokenGrant:
    """What a token allows now. It is `request.auth`."""

    token_id: int
    dataset: Dataset
    role: Role | None
    can_write: bool


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, TokenGrant]:
        tokens = Token.objects.select_related("account", "dataset")
        token = tokens.filter(digest=digest_of(key), account__is_active=True).first()
        if token is None:
            raise AuthenticationFailed("This token is unknown or has been revoked.")
        return token.account, TokenGrant(
            token.pk, token.dataset, role_of(token.account, token.dataset), token.can_write
        )
