"""Changing who belongs to a dataset, for its page and its endpoints alike."""

from axes.utils import reset as lift_lockout
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

from socialrec.accounts.models import Membership, Role, Token
from socialrec.accounts.roles import set_new_password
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
    Membership.objects.update_or_create(
        account=account,
        dataset=dataset,
        defaults={"role": role},
        create_defaults={"role": role, "brought_in": not create},
    )
    return password


@transaction.atomic
def remove_member(membership: Membership, by: User) -> None:
    """Their tokens go too, or a later return would bring those back to life. Their labels stay."""
    _keep_a_manager(membership.account, by)
    Token.objects.filter(account=membership.account, dataset=membership.dataset).delete()
    membership.delete()


def may_reset_password(account: User, by: User) -> bool:
    """Whoever resets a password can sign in with it, so the account must open nothing that they do not manage.

    Nor is it enough to have added the account: a manager can add anyone's, and it may be given more access later.
    """
    if account == by or account.is_superuser or account.is_staff:
        return False
    if account.groups.exists() or account.user_permissions.exists():
        return False
    if by.is_superuser:
        return True
    managed = by.memberships.filter(role=Role.MANAGER).values("dataset")
    if account.memberships.exclude(dataset__in=managed).exists():
        return False
    return account.memberships.filter(brought_in=False).exists()


def reset_password(account: User, by: User) -> str:
    """Returns the new password. The account's sessions end with the old one; its tokens stay."""
    if not may_reset_password(account, by):
        raise PermissionDenied("Only an administrator can reset this account’s password, in the admin.")
    lift_lockout(username=account.username)
    return set_new_password(account)


def _keep_a_manager(account: User, by: User) -> None:
    if account == by and not by.is_superuser:
        raise ValidationError("You cannot give up your own role. Another manager can do that for you.")
