"""A form that is sent twice acts once. Each client here checks CSRF tokens, and posts those of a rendered page."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import timedelta
from html import unescape
from threading import Event
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.db.models import F
from django.test import Client
from pytest_django.asserts import assertContains, assertNotContains

from socialrec.accounts.models import Token
from socialrec.accounts.roles import role_of
from socialrec.submissions.models import Submission
from socialrec.submissions.tasks import prune

TOKENS, MEMBERS, IMPORT = "/account/tokens/", "/datasets/town/members/", "/datasets/town/import/"


@pytest.fixture
def dataset(make_dataset):
    return make_dataset()


@pytest.fixture
def browser(dataset, manager):
    client = Client(enforce_csrf_checks=True, raise_request_exception=False)
    client.force_login(manager)
    return client


@pytest.fixture
def token_form(browser):
    return form_at(browser, TOKENS, name="shop", dataset="town")


def form_at(client, address, **values):
    return values | {
        "csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get(address).text)[1]
    }


def twin_of(client):
    twin = Client(enforce_csrf_checks=True)
    twin.cookies = deepcopy(client.cookies)
    return twin


def grow_older(**time):
    Submission.objects.update(sent_at=F("sent_at") - timedelta(**time))


def test_reloading_shows_the_same_token_and_a_new_form_makes_another(browser, token_form):
    secret = browser.post(TOKENS, token_form).context["secret"]
    assertContains(browser.post(TOKENS, token_form), secret)
    assert Token.objects.count() == 1
    browser.post(TOKENS, form_at(browser, TOKENS, name="shop", dataset="town"))
    assert Token.objects.count() == 2


def test_a_second_click_shows_the_new_members_password_which_is_not_stored(browser):
    form = form_at(browser, MEMBERS, username="zoe", role="reader", create="on")
    password = browser.post(MEMBERS, form).context["new_password"]
    assertContains(browser.post(MEMBERS, form), password)
    assert User.objects.get(username="zoe").check_password(password)
    digest, form_digest, answer = Submission.objects.values_list("digest", "form", "answer").get()
    stored = digest + form_digest + bytes(answer).decode()
    assert password not in stored
    assert form["csrfmiddlewaretoken"] not in stored


@pytest.mark.parametrize("first_answer_arrived", [True, False])
def test_signing_in_twice_signs_in(manager, first_answer_arrived):
    manager.set_password("a long password")
    manager.save()
    client = Client(enforce_csrf_checks=True)
    form = form_at(client, "/sign-in/", username="manager", password="a long password")
    second = client if first_answer_arrived else twin_of(client)
    client.post("/sign-in/", form)
    assert second.post("/sign-in/", form, follow=True).redirect_chain == [("/", 302)]
    assert second.cookies["sessionid"].value == client.cookies["sessionid"].value
    assert second.cookies["sessionid"]["httponly"]


def test_an_answer_is_not_shown_again_after_signing_out(browser, token_form):
    secret = browser.post(TOKENS, token_form).context["secret"]
    browser.post("/sign-out/", form_at(browser, "/"))
    assertNotContains(browser.post(TOKENS, token_form), secret, status_code=409)


def test_one_form_can_go_back_to_its_earlier_values(browser, dataset, reader):
    form = form_at(browser, MEMBERS, username="reader")
    for role in ("labeler", "reader", "labeler"):
        browser.post(MEMBERS, form | {"role": role})
        assert role_of(reader, dataset) == role


def test_a_program_that_sends_the_cookies_token_acts_each_time(browser, token_form):
    for _ in range(2):
        browser.post(TOKENS, token_form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"].value})
    assert Token.objects.count() == 2


@pytest.mark.parametrize(("error", "status"), [(OperationalError, 503), (RuntimeError, 500)])
def test_a_form_that_failed_can_be_sent_again(browser, token_form, monkeypatch, error, status):
    def fail(*arguments, **options):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(Token, "issue", fail)
        assert browser.post(TOKENS, token_form).status_code == status
    assert browser.post(TOKENS, token_form).context["secret"]


def test_an_upload_is_a_repeat_only_if_its_bytes_are_the_same(browser):
    form = form_at(browser, IMPORT)
    texts = [b"user,friend\na,b\n", b"user,friend\na,b\n", b"user,friend\na,c\n"]
    first, again, other = (
        browser.post(IMPORT, form | {"files": SimpleUploadedFile("friends.csv", text)})["Location"] for text in texts
    )
    assert first == again != other
    assert browser.get(other).context["cards"][0]["rows"] == [["a", "c"]]


def test_a_post_that_meets_its_first_copy_is_answered_at_once(transactional_db, browser, token_form, monkeypatch):
    issue, entered, let_go = Token.issue, Event(), Event()

    def slow_issue(*arguments, **options):
        entered.set()
        let_go.wait()
        return issue(*arguments, **options)

    def first_click(client):
        try:
            return client.post(TOKENS, token_form)
        finally:
            entered.set()
            connection.close()

    monkeypatch.setattr(Token, "issue", slow_issue)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(first_click, twin_of(browser))
        entered.wait()
        monkeypatch.setattr(Token, "issue", issue)
        waiting = browser.post(TOKENS, token_form)
        let_go.set()
    assert (waiting.status_code, waiting["Retry-After"]) == (202, "1")
    fields = re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', waiting.text.partition("data-resend")[2])
    assert browser.post(TOKENS, {name: unescape(value) for name, value in fields}).content == first.result().content
    assert Token.objects.count() == 1


def test_many_copies_at_once_on_several_web_processes_make_one_token(web_server, browser, token_form):
    cookies = browser.cookies.output(attrs=[], header="", sep=";").strip()

    def post(_):
        with urlopen(Request(web_server.url + TOKENS, urlencode(token_form).encode(), {"Cookie": cookies})) as answer:
            return answer.status, answer.read()

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(post, range(12)))
    assert Token.objects.count() == 1
    assert {body for status, body in answers if status != 202} == {post(None)[1]}


def test_a_form_whose_web_process_died_can_be_sent_again(browser, token_form):
    browser.post(TOKENS, token_form)
    Token.objects.all().delete()
    Submission.objects.update(answer=None)
    grow_older(minutes=3)
    assert browser.post(TOKENS, token_form).context["secret"]


def test_a_late_reload_neither_acts_nor_shows_the_secret(browser, token_form):
    secret = browser.post(TOKENS, token_form).context["secret"]
    grow_older(hours=1)
    assertNotContains(browser.post(TOKENS, token_form), secret, status_code=409)
    prune()
    assert not Submission.objects.get().answer
    assertContains(browser.post(TOKENS, token_form), "Already sent", status_code=409)
    assert Token.objects.count() == 1
    grow_older(days=15)
    prune()
    assert not Submission.objects.exists()
