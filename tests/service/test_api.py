"""What all endpoints share: one error shape, paging, limits and headers."""

import json
import time

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st
from rest_framework.test import APIClient

from socialrec.api.throttling import PerMinute
from socialrec.jobs.queue import create

JOBS = "/api/v1/datasets/club/jobs/"
TOKENS = "/api/v1/datasets/club/tokens/"


@pytest.fixture
def site(api, manager, club):
    return api(manager, club)


def error_of(answer):
    body = answer.json()
    assert set(body) == {"type", "errors"}
    assert all(set(error) == {"code", "detail", "attr"} for error in body["errors"])
    return answer.status_code, body["errors"][0]["code"]


def test_every_kind_of_error_has_the_same_shape(site):
    assert error_of(APIClient().get(JOBS)) == (401, "not_authenticated")
    assert error_of(site.get("/api/v1/no/such/endpoint/")) == (404, "not_found")
    assert error_of(site.get("/api/v1/datasets/other/jobs/")) == (404, "not_found")
    assert error_of(site.get(f"{JOBS}{10**30}/")) == (404, "not_found")
    assert error_of(site.get(JOBS, {"limit": 0})) == (400, "min_value")
    assert error_of(site.get(JOBS, {"task": "a\0"})) == (400, "parse_error")
    assert error_of(site.put(JOBS)) == (405, "method_not_allowed")
    assert error_of(site.post(TOKENS, "name=x", content_type="text/plain")) == (415, "unsupported_media_type")


@pytest.mark.parametrize(
    "body",
    [b"{", b"\xff", b"NaN", b'"\\ud800"', b'{"name": "\\u0000"}', b"9" * 5000, b"[" * 300 + b"]" * 300, b"[" * 100_000],
    ids=lambda body: repr(body[:20]),
)
def test_json_that_no_table_could_hold_is_refused(site, body):
    assert error_of(site.post(TOKENS, body, content_type="application/json")) == (400, "parse_error")


def test_text_that_only_looks_like_a_null_is_kept(site):
    assert site.post(TOKENS, {"name": "\\u0000"}).status_code == 201
    assert site.get(TOKENS).json()["results"][-1]["name"] == "\\u0000"


def test_a_body_past_the_limit_is_refused(site, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 100
    body = json.dumps({"name": "x" * 100})
    assert error_of(site.post(TOKENS, body, content_type="application/json")) == (413, "too_large")


def test_following_next_gives_every_row_once_at_any_page_size(site, club):
    newest_first = [create("service.publish", club, "Publish", {}).pk for _ in range(7)][::-1]

    @given(st.integers(1, 9))
    def walk(limit):
        seen, address = [], f"{JOBS}?limit={limit}"
        while address:
            page = site.get(address).json()
            seen, address = seen + [job["id"] for job in page["results"]], page["next"]
        assert seen == newest_first

    walk()


def test_each_token_has_its_own_allowance_each_minute(api, site, manager, club, settings, monkeypatch):
    settings.API_REQUESTS_PER_MINUTE = 2
    monkeypatch.setattr(PerMinute, "minute", 0)
    monkeypatch.setattr(time, "time", lambda: 6015.0)
    assert [site.get(JOBS).status_code for _ in range(2)] == [200, 200]
    refused = site.get(JOBS)
    assert (error_of(refused), refused["Retry-After"]) == ((429, "throttled"), "45")
    assert api(manager, club).get(JOBS).status_code == 200
    monkeypatch.setattr(time, "time", lambda: 6060.0)
    assert site.get(JOBS).status_code == 200


def test_finding_the_token_its_role_and_its_dataset_takes_one_query(site, django_assert_num_queries):
    with django_assert_num_queries(1):
        assert site.put(JOBS).status_code == 405


def test_a_signed_in_browser_needs_the_csrf_token_to_write(club, manager):
    browser = APIClient(enforce_csrf_checks=True)
    browser.force_login(manager)
    assert browser.get(TOKENS).status_code == 200
    assert error_of(browser.post(TOKENS, {})) == (403, "permission_denied")


def test_pages_and_endpoints_allow_no_inline_script_and_no_framing(client, site):
    for answer in (client.get(reverse("login")), site.get(JOBS)):
        assert answer["Content-Security-Policy"].startswith("default-src 'self';")
        assert "frame-ancestors 'none'" in answer["Content-Security-Policy"]
        assert answer["X-Content-Type-Options"] == "nosniff"


def test_a_job_is_filtered_cancelled_and_retried(site, club):
    job = f"{JOBS}{create('service.publish', club, 'Publish', {}).pk}/"
    assert site.get(job).json()["waits_for_worker"]
    assert error_of(site.post(f"{job}retry/")) == (409, "conflict")
    assert site.post(f"{job}cancel/").json()["status"] == "cancelled"
    assert error_of(site.post(f"{job}cancel/")) == (409, "conflict")
    assert site.get(JOBS, {"status": "queued"}).json()["results"] == []
    assert site.post(f"{job}retry/").json()["status"] == "queued"
