import gettext
import io
import re
from pathlib import Path

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.pofile import read_po
from django.urls import reverse
from django.utils.html import strip_tags
from django.utils.translation.template import templatize

from labeling import campaigns
from socialrec.accounts.models import Token

ROOT = Path(__file__).parents[2]
CATALOGUE = ROOT / "labeling/locale/zh_Hans/LC_MESSAGES/django.po"
PACKAGES = ["socialrec", "labeling", "scoring", "recommendations"]
KEYWORDS = DEFAULT_KEYWORDS | {"gettext_lazy": None, "pgettext_lazy": DEFAULT_KEYWORDS["pgettext"]}


def sentences():
    """All that any code or template asks to have translated."""
    templates = ROOT.glob("templates/**/*.html")
    modules = [path for package in PACKAGES for path in ROOT.glob(f"{package}/**/*.py")]
    sources = [source for path in modules if "django.utils.translation" in (source := path.read_text("utf-8"))]
    sources += [re.sub(r"(?m)^\s+", "", templatize(path.read_text("utf-8"))) for path in templates]
    return {found[1] for source in sources for found in extract("python", io.BytesIO(source.encode()), KEYWORDS)}


def test_every_sentence_is_in_the_compiled_chinese_catalogue():
    with CATALOGUE.open("rb") as source, CATALOGUE.with_suffix(".mo").open("rb") as binary:
        messages, compiled = [message for message in read_po(source) if message.id], gettext.GNUTranslations(binary)
    assert {"Skip", "diet"} <= sentences() <= {message.id for message in messages}
    for message in messages:
        found = compiled.pgettext(message.context, message.id) if message.context else compiled.gettext(message.id)
        assert found == message.string
        assert not message.check()


def test_a_token_is_not_answered_in_the_language_of_an_earlier_browser(client, make_dataset, manager):
    headers = {"Authorization": f"Token {Token.issue(manager, make_dataset(), can_write=False)}"}
    assert '<html lang="zh-hans"' in client.get(reverse("login"), headers={"Accept-Language": "zh-CN"}).text
    [error] = client.get("/api/v1/datasets/town/ratings/?limit=x", headers=headers).json()["errors"]
    assert error["detail"] == "A valid integer is required."


@pytest.mark.parametrize("page", ["login", "password_change", "datasets", "campaigns", "members", "vote"])
def test_a_chinese_voter_meets_no_english(make_campaign, labeler, signed_in, page):
    campaign = make_campaign(name="话题")
    arguments = {"campaigns": ["town"], "members": ["town"], "vote": ["town", campaign.pk + 1]}.get(page)
    campaigns.join(campaign, labeler)
    html = signed_in(labeler).get(reverse(page, args=arguments), headers={"Accept-Language": "zh-CN"}).text
    names = {"socialrec", "createsuperuser", "town", "labeler", "English", "API"}
    assert '<html lang="zh-hans"' in html
    assert set(re.findall("[A-Za-z]{2,}", strip_tags(html))) <= names
