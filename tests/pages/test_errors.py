import pytest
from django.template.loader import render_to_string
from pytest_django.asserts import assertContains


@pytest.mark.parametrize("name", ["400", "403", "403_csrf", "404", "500"])
def test_an_error_page_needs_neither_a_request_nor_the_database(name):
    assert "Go to your datasets" in render_to_string(f"{name}.html")


def test_a_refusal_names_the_role(make_dataset, signed_in, labeler):
    make_dataset()
    assertContains(signed_in(labeler).get("/datasets/town/"), "You are a labeler", status_code=403)
