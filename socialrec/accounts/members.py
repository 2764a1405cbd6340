"""Changing who belongs to a dataset, for its page and its endpoints alike."""

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from socialrec.accounts.models import Membership, Role, Token
from socialrec.accounts.roles import grant, set_new_password
from socialrec.datasets.models import Dataset


def create_account(username: str) -> User:
    """It cannot sign in until it is given a password."""
    account = User(username=username)
    account.set_unusable_password()
    account.full_clean()
    account.save()
    return account


@transaction.atomic
def set_member(dataset: Dataset, by: User, username: str, role: Role, create: bool = False) -> str | None:
    """Give an account its role. With `create` the account is new, and its password is returned."""
    password = set_new_password(create_account(username)) if create else None
    account = User.objects.filter(username=username).first()
    if account is None:
        raise ValidationError({"username": "There is no such account. Check the spelling, or create it."})
    if role != Role.MANAGER:
        _keep_a_manager(account, by)
    grant(account, dataset, role)
    return password


@transaction.atomic
def remove_member(membership: Membership, by: User) -> None:
    """Their tokens go too, or a later return would bring those back to life. Their labels stay."""
    _keep_a_manager(membership.account, by)
    Token.objects.filter(account=membership.account, dataset=membership.dataset).delete()
    membership.delete()


def _keep_a_manager(account: User, by: User) -> None:
    if account == by and not by.is_superuser:
        raise ValidationError("You cannot give up your own role. Another manager can do that for you.")
