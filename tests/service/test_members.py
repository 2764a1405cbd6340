"""Members, tokens and settings, on their pages and over the API."""

import re

import pytest
from django.contrib.auth.models import Permission, User
from django.test import Client
from django.urls import reverse
from rest_framework.test import APIClient

from socialrec.accounts.access import Role, grant, role_of
from socialrec.accounts.models import Token


def at(name, *arguments):
    return reverse(name, args=["club", *arguments])


def test_a_manager_adds_a_member_and_changes_their_role(signed_in, club, manager, outsider):
    for role in (Role.READER, Role.MANAGER):
        signed_in(manager).post(at("members"), {"username": "outsider", "role": role})
        assert role_of(outsider, club) == role


def test_a_misspelt_name_creates_no_account(signed_in, club, manager):
    page = signed_in(manager).post(at("members"), {"username": "raeder", "role": "reader"})
    assert "There is no such account" in page.text
    assert not User.objects.filter(username="raeder").exists()


def test_a_new_account_s_password_is_shown_once(signed_in, club, manager):
    client = signed_in(manager)
    page = client.post(at("members"), {"username": "bo", "role": "labeler", "create": "on"})
    password = re.search(r'id="password"[^>]*>(.+?)<', page.text)[1]
    assert User.objects.get(username="bo").check_password(password)
    assert "no-store" in page["Cache-Control"]
    assert password not in client.get(at("members")).text


def test_creating_an_account_that_exists_leaves_its_password_alone(api, club, manager, admin_user):
    answer = api(manager, club).post(at("api-members"), {"username": "admin", "role": "reader", "create": True})
    assert (answer.status_code, answer.json()["errors"][0]["attr"]) == (400, "username")
    assert User.objects.get(username="admin").password == admin_user.password


def test_a_manager_cannot_leave_the_dataset_without_one(api, signed_in, club, manager):
    own = manager.memberships.get().pk
    assert api(manager, club).post(at("api-members"), {"username": "manager", "role": "reader"}).status_code == 400
    assert api(manager, club).delete(at("api-member", own)).status_code == 400
    assert "cannot give up" in signed_in(manager).post(at("member-remove", own), follow=True).text
    assert role_of(manager, club) == Role.MANAGER


def test_removing_a_member_revokes_their_tokens_for_that_dataset_alone(api, make_dataset, club, manager, reader):
    Token.issue(reader, club)
    Token.issue(reader, make_dataset("other"))
    assert api(manager, club).delete(at("api-member", club.memberships.get(account=reader).pk)).status_code == 204
    assert [token.dataset.name for token in reader.tokens.all()] == ["other"]


def test_a_removal_is_confirmed_first(signed_in, club, manager, reader):
    Token.issue(reader, club)
    client, url = signed_in(manager), at("member-remove", reader.memberships.get().pk)
    assert f'href="{url}"' in client.get(at("members")).text
    assert "revokes 1 API token" in client.get(url).text
    assert role_of(reader, club) == Role.READER
    client.post(url)
    assert role_of(reader, club) is None


def reset(client, account):
    return client.post(at("member-password", account.memberships.get(dataset__name="club").pk))


def test_a_manager_resets_a_password_which_ends_sessions_and_a_lockout(signed_in, make_dataset, club, manager, reader):
    make_dataset("other")
    before = signed_in(reader)
    for _ in range(5):
        Client().post(reverse("login"), {"username": "reader", "password": "forgotten"})
    page = reset(signed_in(manager), reader)
    password = re.search(r'id="password"[^>]*>(.+?)<', page.text)[1]
    assert "no-store" in page["Cache-Control"]
    assert Client().post(reverse("login"), {"username": "reader", "password": password}).status_code == 302
    assert before.get("/").url.startswith(reverse("login"))


@pytest.mark.parametrize("whose", ["superuser", "staff", "permitted", "member elsewhere", "stranger", "own"])
def test_a_reset_is_no_way_to_take_over_an_account(signed_in, make_dataset, club, manager, outsider, whose):
    client, account = signed_in(manager), manager if whose == "own" else outsider
    if whose == "stranger":
        for role in ("reader", "labeler"):
            client.post(at("members"), {"username": "outsider", "role": role})
    else:
        grant(outsider, club, Role.READER)
    User.objects.filter(pk=outsider.pk).update(is_superuser=whose == "superuser", is_staff=whose == "staff")
    if whose == "permitted":
        outsider.user_permissions.add(Permission.objects.first())
    if whose == "member elsewhere":
        other = make_dataset("other")
        grant(manager, other, Role.READER)
        grant(outsider, other, Role.LABELER)
    assert reset(client, account).status_code == 403
    assert User.objects.get(pk=account.pk).password == account.password


def test_a_token_made_on_the_page_works_until_it_is_revoked(signed_in, club, reader):
    client = signed_in(reader)
    page = client.post(reverse("tokens"), {"name": "Website", "dataset": "club"})
    site = APIClient(HTTP_AUTHORIZATION="Token " + re.search(r'id="secret"[^>]*>(.+?)<', page.text)[1])
    assert site.get(at("api-dataset")).json()["name"] == "club"
    client.post(reverse("own-token-revoke", args=[Token.objects.get().pk]))
    assert site.get(at("api-dataset")).status_code == 401


def test_an_outsider_can_neither_make_a_token_nor_revoke_another_s(signed_in, club, reader, outsider):
    Token.issue(reader, club)
    token, client = Token.objects.get(), signed_in(outsider)
    client.post(reverse("tokens"), {"name": "Mine", "dataset": "club"})
    assert client.post(reverse("own-token-revoke", args=[token.pk])).status_code == 404
    assert list(Token.objects.all()) == [token]


def test_a_token_lists_only_its_own_dataset_and_creates_none(api, make_dataset, club, admin_user, admin_client):
    make_dataset("other")
    client = api(admin_user, club)
    assert [dataset["name"] for dataset in client.get(reverse("api-datasets")).json()["results"]] == ["club"]
    assert client.post(reverse("api-datasets"), {"name": "third"}).status_code == 403
    assert admin_client.post(reverse("api-datasets"), {"name": "third"}, "application/json").status_code == 201


def test_settings_change_on_the_page_and_over_the_api(api, signed_in, club, manager):
    signed_in(manager).post(at("dataset-settings"), {"rescore_hours": 6})
    club.refresh_from_db()
    assert (club.reasons_name_people, club.rescore_hours) == (False, 6)
    answer = api(manager, club).patch(at("api-dataset"), {"rescore_hours": None, "name": "renamed"}).json()
    assert (answer["name"], answer["reasons_name_people"], answer["rescore_hours"]) == ("club", False, None)


@pytest.mark.parametrize("hours", [0, -1, 10**9])
def test_a_schedule_must_be_one_that_can_be_kept(api, club, manager, hours):
    assert api(manager, club).patch(at("api-dataset"), {"rescore_hours": hours}).status_code == 400
