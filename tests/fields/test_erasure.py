"""Whatever is derived from people's text stays in the home, and goes when one of them is erased."""

import pytest

from scoring.methods.models.text.cache import fingerprint
from scoring.runs.prune import prune
from socialrec.datasets.erasing import erase_person
from socialrec.datasets.models import Person
from tests.fields.models import posts


def holding(word, folder):
    return [path for path in folder.rglob("*.sqlite3") if fingerprint([word]).encode() in path.read_bytes()]


def test_the_hashes_of_words_stay_in_the_home_and_go_with_their_author(
    make_dataset, score, settings, model, user_cache
):
    settings.WORD_VECTORS = str(model)
    dataset = make_dataset(posts=posts(["xyzzy dinner"]))
    score(dataset, "fields")
    assert not user_cache.exists()
    assert holding("xyzzy", settings.HOME)
    erase_person(dataset, Person.objects.get(key="ann"))
    assert not holding("xyzzy", settings.HOME)


@pytest.mark.parametrize("occasion", ["erasure", "upkeep"])
def test_the_words_that_an_earlier_release_left_outside_are_deleted(make_dataset, user_cache, occasion):
    dataset = make_dataset(posts=posts(["dinner"]))
    user_cache.mkdir()
    for name in ("words-0a1b.sqlite3", "words-0a1b.sqlite3-journal", "other.txt"):
        (user_cache / name).touch()
    if occasion == "erasure":
        erase_person(dataset, Person.objects.get(key="ann"))
    else:
        prune()
    assert [path.name for path in user_cache.iterdir()] == ["other.txt"]
