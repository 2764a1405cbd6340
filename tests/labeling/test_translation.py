import gettext
import io
import re
from pathlib import Path

from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.pofile import read_po
from django.utils.translation.template import templatize

ROOT = Path(__file__).parents[2]
CATALOGUE = ROOT / "labeling/locale/zh_Hans/LC_MESSAGES/django.po"
KEYWORDS = DEFAULT_KEYWORDS | {"gettext_lazy": None, "pgettext_lazy": DEFAULT_KEYWORDS["pgettext"]}


def sentences():
    """All that the labeling code and its screens, with their shared parts, ask to have translated."""
    templates = [*ROOT.glob("templates/labeling/*"), *ROOT.glob("templates/parts/*"), ROOT / "templates/base.html"]
    sources = [path.read_text("utf-8") for path in ROOT.glob("labeling/**/*.py")]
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
