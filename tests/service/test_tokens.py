from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.urls import reverse
from rest_framework.test import APIClient

from socialrec.accounts.access import Role, grant, role_of
from socialrec.accounts.authentication import HashedTokenAuthentication
from socialrec.accounts.models import Membership, Token
from socialrec.jobs.queue import create


def token_command(*arguments):
    output = StringIO()
    call_command("token", *arguments, stdout=output, stderr=StringIO())
    return output.getvalue().strip()


def status(client, dataset="club"):
    return client.get(reverse("api-jobs", args=[dataset])).status_code


def test_the_command_makes_an_account_with_no_password_and_stores_no_secret(club):
    secret = token_command("site", "--dataset", "club", "--write")
    assert status(APIClient(HTTP_AUTHORIZATION=f"Token {secret}")) == 200
    assert not User.objects.get(username="site").has_usable_password()
    assert secret[10:] not in str(Token.objects.values().get())


def test_the_command_grants_no_more_than_the_token_needs_and_takes_nothing_away(club, manager):
    token_command("site", "--dataset", "club")
    token_command("manager", "--dataset", "club")
    assert role_of(User.objects.get(username="site"), club) == Role.READER
    assert role_of(manager, club) == Role.MANAGER


def test_the_command_does_not_show_results_to_a_labeler(club):
    with pytest.raises(CommandError, match="may not read"):
        token_command("labeler", "--dataset", "club")


def test_a_token_opens_only_its_own_dataset(api, club, make_dataset, manager):
    make_dataset("other")
    client = api(manager, club)
    assert (status(client), status(client, "other")) == (200, 404)


def test_a_read_only_token_changes_nothing(api, club, manager):
    cancel = reverse("api-job-cancel", args=["club", create("service.publish", club, "Publish", {}).pk])
    assert api(manager, club, can_write=False).post(cancel).status_code == 403
    assert api(manager, club).post(cancel).status_code == 200


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda account, dataset: Token.objects.all().delete(), 401),
        (lambda account, dataset: User.objects.update(is_active=False), 401),
        (lambda account, dataset: grant(account, dataset, Role.READER), 403),
        (lambda account, dataset: Membership.objects.all().delete(), 404),
    ],
    ids=["revoked", "deactivated", "demoted", "removed"],
)
def test_a_token_loses_its_rights_on_the_very_next_request(api, club, manager, change, expected):
    client = api(manager, club)
    assert status(client) == 200
    change(manager, club)
    assert status(client) == expected


def test_a_superuser_s_token_needs_no_membership(api, club, admin_user):
    assert status(api(admin_user, club)) == 200


@pytest.mark.parametrize("header", ["Token", "Token ", "Token a b", "Token é", "Token unknown", "Bearer x", ""])
def test_a_malformed_or_unknown_token_gets_401(club, header):
    assert status(APIClient(HTTP_AUTHORIZATION=header)) == 401


def test_a_token_brings_the_same_dataset_as_the_orm(club, add_rows, reader):
    add_rows(club, users={"id": ["ada"]})
    account, token = HashedTokenAuthentication().authenticate_credentials(Token.issue(reader, club))
    stored = type(club).objects.values().get()
    assert {column: getattr(token.dataset, column) for column in stored} == stored
    assert (account, account.username, token.role, token.can_write) == (reader, "reader", Role.READER, False)
