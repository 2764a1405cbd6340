import pandas as pd
import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from scoring.methods.base import Context
from scoring.methods.fields import TASK
from scoring.methods.fields.topics import Topics
from scoring.methods.models.text.words import words
from socialrec.datasets.models import Field
from tests.fields.models import community, positive_fields, posts


def fit(method, texts, seeds, name="code", **context):
    implementation = TASK.implementation(method)
    data = community(texts, fields=pd.DataFrame({"name": [name], "seeds": [seeds]}))
    return implementation.fit(data, implementation.Params(), Context(**context))


@pytest.mark.parametrize("method", TASK.methods)
@pytest.mark.parametrize(
    ("seed", "inside", "outside"),
    [
        ("c++", "Learning C++17.", "Learning C# and vitamin C"),
        ("C#", "我在学c#编程", "Learning C++"),
        ("c", "Written in C, mostly", "Written in C++, c'est ça"),
        (".net", "Ported to .NET", "Fishing net from example.net"),
        ("R", "Plotted in R", "Read https://example.org/r/x"),
        ("3d", "Printed in 3D", "Flat 13d"),
        ("1984", "Reading 1984", "Dial 19845"),
        ("R&D", "Our r&d budget", "Our R and D budget"),
        ("IT", "Ask IT", "Ask for it"),
        ("🍕", "Tasty🍕", "Tasty🍔"),
        ("T恤", "新T恤", "体恤"),
        ("@home", "Folding @home", "Folding @homer"),
        ("“Rust”", "rust", "trust"),
    ],
)
def test_a_seed_finds_the_documents_that_hold_it_and_no_others(method, seed, inside, outside):
    assert positive_fields(fit(method, [inside, outside], f"{seed} compiler")) == [{"code"}, set()]


@pytest.mark.parametrize(
    "seed", ["ice-cream", "arts_&_culture", "rock-and-roll", "#travel", "Ann’s", "美食/餐厅", "mp3"]
)
def test_an_ordinary_seed_is_split_as_documents_are(seed):
    topics = Topics.of(pd.DataFrame({"name": ["any"], "seeds": [seed]}))
    assert (topics.seeds[0], topics.literals) == (sorted(words(seed)), set())


def test_a_name_such_as_c_plus_plus_stands_for_a_field_with_no_seeds():
    assert positive_fields(fit("auto", ["c++", "c#"], "", name="C++")) == [{"C++"}, set()]


def test_a_new_literal_seed_is_not_lost_to_the_cache(tmp_path):
    fit("auto", ["c++", "java"], "java", cache=tmp_path)
    assert positive_fields(fit("auto", ["c++", "java"], "c++", cache=tmp_path)) == [{"code"}, set()]


@given(st.text("aiItTcC3+#.-_/'@&[]é大学🍕", min_size=1, max_size=5))
def test_any_seed_is_found_in_a_document_or_refused_by_name(seed):
    topics = Topics.of(pd.DataFrame({"name": ["zzz"], "seeds": [seed]}))
    if topics.seeds[0] == ["zzz"]:
        assert f"“{seed}” cannot be used" in fit("three-way", [seed], seed).report()["notes"][-1]
    else:
        assert set(topics.seeds[0]) <= set(words(" ".join(topics.seeds[0]), topics.literals)) | set(words(seed))


def test_the_form_refuses_a_stop_word_and_keeps_c_plus_plus(make_dataset, signed_in, manager):
    make_dataset(posts=posts(["c++"]))
    client, url = signed_in(manager), reverse("field-add", args=["town"])
    assert "“the”, “&amp;” cannot be used" in client.post(url, {"name": "code", "seeds": "c++ the &"}).text
    assert not Field.objects.exists()
    client.post(url, {"name": "code", "seeds": "c++, IT"})
    assert Field.objects.get(name="code").seeds == "c++ IT"


def test_an_imported_stop_word_is_shown_as_refused(make_dataset, score, api, reader):
    dataset = make_dataset(posts=posts(["c++"]), fields=[{"name": "code", "seeds": "c++ the"}])
    assert "“the” cannot be used" in score(dataset, "fields").notes[-1]
    (field,) = api(reader, dataset).get(reverse("api-fields", args=["town"])).json()["results"]
    assert (field["seeds"], field["refused_seeds"]) == (["c++"], ["the"])
