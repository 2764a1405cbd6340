import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from socialrec.datasets.models import Person

NAMES = {
    "1": "José García",
    "2": "Siobhán O’Brien",
    "3": "Pat O'Brien",
    "4": "Smith, Anna",
    "5": "Søren Strauß",
    "6": unicodedata.normalize("NFD", "Nguyễn Văn 김민수"),
    "7": "ŁUKASZ İpek",
    "8": "Пётр [a-z]^\\",
    "9": "Jose Garcia",
}


@pytest.fixture
def find(make_dataset, signed_in, reader):
    make_dataset(
        users={"id": list(NAMES), "name": list(NAMES.values())}, items={"id": list(NAMES), "name": list(NAMES.values())}
    )
    client = signed_in(reader)

    def find(query, page="people"):
        return "".join(row.key for row in client.get(f"/datasets/town/{page}/", {"q": query}).context["page"].rows)

    return find


@pytest.mark.parametrize("page", ["people", "items"])
def test_search_ignores_accents_apostrophes_commas_and_order(find, page):
    expected = {
        **dict.fromkeys(["jose", "JOSÉ", "garcia, jose", "García,José"], "19"),
        **dict.fromkeys(["o'brien", "O’Brien", "o´brien", "obrien"], "23"),
        "anna smith": "4",
        **dict.fromkeys(["soren strauss", "STRAUß"], "5"),
        **dict.fromkeys(["nguyen", "Nguyễn", "김민수"], "6"),
        "ipek lukasz": "7",
        **dict.fromkeys(["ПЕТР", "[a-z]^\\"], "8"),
        **dict.fromkeys([",", "'", ".*", "ass" * 85, "jose smith"], ""),
    }
    assert {query: find(query, page) for query in expected} == expected


WORD = st.text("aAáÄæsSßoØœeÉtThþıİçñ'’-.%_\\[]^$|(?*&~:σΣςйЁ张が", min_size=1, max_size=6).filter(
    lambda word: word.strip("'’")
)


@settings(max_examples=60)
@given(words=st.lists(WORD, min_size=1, max_size=3), form=st.sampled_from(["NFC", "NFD"]))
def test_any_name_is_found_by_its_words_in_another_order(find, words, form):
    Person.objects.filter(key="1").update(name=unicodedata.normalize(form, " ".join(words)))
    assert "1" in find(", ".join(reversed(words)).replace("'", "’"))
