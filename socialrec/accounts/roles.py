"""Looking up and granting access."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import AnonymousUser, User
from django.db.models import QuerySet
from django.utils.crypto import get_random_string

from socialrec.accounts.models import Membership, Role
from socialrec.datasets.models import Dataset


def datasets_of(account: User | AnonymousUser) -> QuerySet[Dataset]:
    """The datasets in which the account has any role."""
    if not account.is_authenticated:
        return Dataset.objects.none()
    return Dataset.objects.all() if account.is_superuser else Dataset.objects.filter(memberships__account=account)


def role_of(account: User | AnonymousUser, dataset: Dataset) -> Role | None:
    if not account.is_authenticated:
        return None
    if account.is_superuser:
        return Role.MANAGER
    membership = Membership.objects.filter(account=account, dataset=dataset).first()
    return Role(membership.role) if membership else None


def grant(account: User, dataset: Dataset, role: Role) -> None:
    """Give the account this role, in place of any other."""
    Membership.objects.update_or_create(account=account, dataset=dataset, defaults={"role": role})


def set_new_password(account: User, salt: str | None = None) -> str:
    """Generate the account's password and return it. It has 78 bits, and no characters that look alike."""
    password = "-".join(get_random_string(4, "abcdefghjkmnpqrstuvwxyz2345679") for _ in range(4))
    account.password = make_password(password, salt)
    account.save(update_fields=["password"])
    return password
