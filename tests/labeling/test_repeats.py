"""Forms that reach the server twice, as after a double click with no script, or a reload."""

import re

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from labeling.models import Campaign, Voter
from tests.pages.test_submitting import form_at, twin_of


@pytest.fixture
def browser():
    return Client(enforce_csrf_checks=True)


def test_a_new_voter_is_not_told_that_their_own_name_is_taken(make_campaign, browser):
    url = reverse("join", args=[make_campaign().invite])
    form = form_at(browser, url, username="kim", password="plum-blossom-7")
    twin_of(browser).post(url, form)  # whose answer the second click cuts off
    assert "Text of p" in browser.post(url, form, follow=True).text
    assert get_user(browser) == Voter.objects.get().account


def test_one_form_starts_one_campaign(make_dataset, manager, browser):
    make_dataset(posts=[{"id": "p", "user": "ann", "text": "Lunch"}])
    browser.force_login(manager)
    url = reverse("campaign-new", args=["town"])
    form = form_at(browser, url, name="Topics", selection="all", size=1, seed=0, votes_per_document=1)
    assert browser.post(url, form).url == browser.post(url, form).url
    assert Campaign.objects.count() == 1


def test_reloading_after_a_reset_keeps_the_password_that_was_shown(make_dataset, manager, labeler, browser):
    make_dataset()
    browser.force_login(manager)
    url = reverse("member-password", args=["town", labeler.memberships.get().pk])
    form = form_at(browser, url)
    [password] = {re.search(r'id="password"[^>]*>(.+?)<', browser.post(url, form).text)[1] for _ in range(2)}
    assert User.objects.get(pk=labeler.pk).check_password(password)
