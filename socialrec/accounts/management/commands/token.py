from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError
from django.db import transaction

from socialrec.accounts.members import create_account
from socialrec.accounts.models import Role, Token
from socialrec.accounts.roles import grant, role_of
from socialrec.datasets.models import Dataset
from socialrec.management.arguments import named_dataset


class Command(BaseCommand):
    help = "Print a new API token for one dataset, creating the account if need be."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("account", help="the account that the token acts as")
        parser.add_argument("--dataset", required=True, metavar="NAME")
        parser.add_argument(
            "--write", action="store_true", help="allow changes: makes the account a manager, and the dataset if new"
        )

    @transaction.atomic
    def handle(self, *args: Any, **options: Any) -> None:
        dataset = self._dataset(options["dataset"], create=options["write"])
        account = self._account(options["account"])
        role, needed = role_of(account, dataset), Role.MANAGER if options["write"] else Role.READER
        if role == Role.LABELER and needed == Role.READER:
            raise CommandError(f"{account} labels {dataset}, and may not read its results. Name another account.")
        if role not in (Role.MANAGER, needed):
            grant(account, dataset, needed)
        self.stdout.write(Token.issue(account, dataset, can_write=options["write"], name="From the command line"))

    def _dataset(self, name: str, create: bool) -> Dataset:
        if not create or Dataset.objects.filter(name=name).exists():
            return named_dataset(name)
        dataset = Dataset(name=name)
        dataset.full_clean(exclude=["counts", "changed_at"])
        dataset.save()
        self.stderr.write(f'Created the empty dataset "{name}".', style_func=str)
        return dataset

    def _account(self, username: str) -> User:
        account = User.objects.filter(username=username).first() or create_account(username)
        if not account.is_active:
            raise CommandError(f"The account {account} is deactivated.")
        return account
