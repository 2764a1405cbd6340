import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.urls import reverse

PASSWORD = "a long way round"


@pytest.fixture
def ada(db):
    return User.objects.create_user("ada", password=PASSWORD)


def sign_in(client, password=PASSWORD, username="ada", page="login", **extra):
    return client.post(reverse(page), {"username": username, "password": password}, **extra)


def test_signing_in_and_out(client, ada):
    assert sign_in(client).url == "/"
    assert get_user(client) == ada
    client.post(reverse("logout"))
    assert get_user(client).is_anonymous


def test_signing_in_never_leads_to_another_site(client, ada):
    assert sign_in(client, query_params={"next": "https://other.example/"}).url == "/"


@pytest.mark.parametrize("page", ["login", "admin:login"])
def test_five_wrong_passwords_pause_that_account_from_that_address(client, ada, page):
    assert [sign_in(client, "wrong", page=page).status_code for _ in range(5)] == [200, 200, 200, 200, 429]
    assert "Too many attempts" in sign_in(client).text
    assert get_user(client).is_anonymous
    User.objects.create_user("bo", password=PASSWORD)
    assert sign_in(client, username="bo").status_code == 302
    assert sign_in(client, REMOTE_ADDR="127.0.0.2").status_code == 302


@pytest.mark.parametrize("username", ["a" * 5000, "a\0b", "张三", ""])
def test_an_odd_username_is_just_refused(client, db, username):
    assert sign_in(client, username=username).status_code == 200


def test_a_new_password_must_be_a_good_one(signed_in, ada):
    def change(new):
        form = {"old_password": PASSWORD, "new_password1": new, "new_password2": new}
        signed_in(ada).post(reverse("password_change"), form)
        ada.refresh_from_db()
        return ada.check_password(new)

    assert not change("password")
    assert change("another long way")
