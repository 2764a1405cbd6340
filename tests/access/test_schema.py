"""The OpenAPI schema is complete, and Schemathesis finds no server error and no answer outside it."""

import os
from urllib.parse import quote

import pytest
import schemathesis
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from socialrec.accounts.models import Token
from socialrec.datasets.models import Dataset

EXAMPLES = int(os.environ.get("SCHEMATHESIS_EXAMPLES", 8))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def application():
    """Django's test client does the same: the test's transaction must outlive each request."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_every_endpoint_is_described(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/datasets/{dataset}/users/{person}/friends/" in (tmp_path / "schema.yaml").read_text()


def test_no_request_gets_a_server_error_or_an_answer_outside_the_schema(site, manager, application):
    headers = {"Authorization": f"Token {Token.issue(manager, Dataset.objects.get(), can_write=True)}"}
    real = {name: value for address in site if address.is_api for name, value in address.arguments.items()}
    schema = schemathesis.openapi.from_wsgi("/api/schema/", application)
    faults, succeeded = [], set()

    def send(case):
        with transaction.atomic():
            answer = case.call(headers=headers)
            transaction.set_rollback(True)
        try:
            case.validate_response(answer, checks=CHECKS)
        except BaseExceptionGroup as failures:
            faults.append(f"{case.operation.label} {case.query} {case.body!r:.300}\n{failures.exceptions[0]!s:.900}")
        if answer.status_code < 300:
            succeeded.add(case.operation.label)

    for found in schema.get_all_operations():
        operation = found.ok()
        for mode in schemathesis.GenerationMode:

            @settings(max_examples=EXAMPLES, phases=[Phase.generate])
            @given(operation.as_strategy(generation_mode=mode), st.integers(0, 3))
            def fuzz(case, roll):
                # Made-up names lead only to 404, so most requests get real ones.
                for name in case.path_parameters or {}:
                    if roll < 3 or name == "dataset":
                        case.path_parameters[name] = quote(str(real[name]), safe="")
                send(case)

            if mode.is_positive or operation.query or operation.body:
                fuzz()
    assert not faults, "\n\n".join(faults)
    assert "GET /api/v1/datasets/{dataset}/users/{person}/items/" in succeeded
