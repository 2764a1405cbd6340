"""Who may do what in a dataset."""

import hashlib
import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models

from socialrec.datasets.models import Dataset


class Role(models.TextChoices):
    """A manager may do all that the other two may. A labeler cannot read results, because votes are blind."""

    MANAGER = "manager"
    LABELER = "labeler"
    READER = "reader"


class Membership(models.Model):
    account = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role, default=Role.READER)
    brought_in = models.BooleanField(
        default=False, help_text="A manager added an account that already existed, so may not reset its password."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "dataset"], name="one_role_per_dataset")]

    def __str__(self) -> str:
        return f"{self.account}, {self.role} of {self.dataset}"


def digest_of(secret: str) -> str:
    """A fast hash is enough: the secret is 256 random bits, which no dictionary holds."""
    return hashlib.sha256(secret.encode()).hexdigest()


class Token(models.Model):
    """An API key for one dataset. It never allows more than its account's role, and deleting it revokes it."""

    account = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, blank=True, help_text="What the token is for.")
    can_write = models.BooleanField(default=False)
    prefix = models.CharField(max_length=10, editable=False, help_text="How the token starts, to tell it from others.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.prefix}…"

    @classmethod
    def issue(cls, account: User, dataset: Dataset, can_write: bool = False, name: str = "") -> str:
        """Make a token and return its secret, which is stored nowhere."""
        secret = f"sr_{secrets.token_urlsafe(32)}"
        cls.objects.create(
            account=account,
            dataset=dataset,
            name=name,
            can_write=can_write,
            prefix=secret[:10],
            digest=digest_of(secret),
        )
        return secret
