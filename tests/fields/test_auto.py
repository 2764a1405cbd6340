import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from scoring.methods.base import Context
from scoring.methods.fields import vectors
from scoring.methods.fields.auto import Auto
from scoring.methods.fields.evidence import co_occurrence
from scoring.methods.fields.expansion import expand
from scoring.methods.fields.space import Space
from scoring.methods.models.text.bert import Bert
from tests.fields.models import TOPICS, community, positive_fields, topical_texts

TEXTS = topical_texts(12)
TOPIC_OF_TEXT = np.array(list(TOPICS) * 12)


def fit(data, sentence_tokens=1000, **context):
    return Auto.fit(data, Auto.Params(sentence_tokens=sentence_tokens), Context(**context))


def labels(field, belongs):
    regions = np.where(belongs, "positive", "negative")
    return pd.DataFrame({"document": [f"{n:05}" for n in range(len(regions))], "field": field, "region": regions})


@pytest.mark.parametrize("source", ["seeds", "model", "corpus", "model and corpus"])
def test_with_no_votes_each_document_finds_its_field(source, model, monkeypatch):
    if "corpus" in source:
        monkeypatch.setattr("scoring.methods.fields.space.corpus_weight", lambda *sizes: 0.5)
        monkeypatch.setattr(vectors, "corpus_weight", lambda *sizes: 0.5)
    texts = topical_texts(30)
    placement = fit(community([*texts, "?!"]), word_vectors=str(model) if "model" in source else None)
    assert placement.report()["vectors"] == source
    assert positive_fields(placement)[:-1] == [{topic} & set(placement.names) for topic in TOPICS] * 30
    assert not placement.scores[-1].any()


@pytest.mark.parametrize("texts", [[], ["?!"], ["sushi"], ["sushi noodles", "dinner cake"] * 20])
def test_a_corpus_of_one_topic_or_none_is_not_graded_on_a_curve(texts, model):
    placement = fit(community(texts), word_vectors=str(model))
    assert positive_fields(placement) == [set() if text == "?!" else {"diet"} for text in texts]


def test_a_word_takes_on_the_topics_of_its_other_documents():
    uses = sparse.csr_array(np.array([[1, 0], [1, 0], [0, 1], [0, 0]], np.float32))
    gained = co_occurrence(uses, np.array([[1, 0], [0, 0], [0, 1], [0, 0]], np.float32))
    assert gained[1, 0] > 0 > gained[1, 1]
    np.testing.assert_allclose(gained[[0, 2, 3]], 0, atol=1e-6)  # no document vouches for itself


def test_a_field_with_few_seeds_gains_the_words_nearest_to_them(model):
    data = community(TEXTS, fields=pd.DataFrame({"name": ["voting"], "seeds": ["ballot"]}))
    seeds = expand(Space.of(data, Context(word_vectors=str(model)))).topics.seeds[0]
    assert len(seeds) == 10
    assert set(seeds) <= set(TOPICS["politics"])


@pytest.mark.parametrize("has_model", [True, False])
def test_votes_teach_a_field_what_its_seeds_left_out(has_model, model):
    belongs = np.isin(TOPIC_OF_TEXT, ["diet", "weather", "cars"])
    data = community(TEXTS, field_labels=labels("diet", belongs[:250]))
    placement = fit(data, word_vectors=str(model) if has_model else None)
    assert ["diet" in fields for fields in positive_fields(placement)[250:]] == belongs[250:].tolist()
    assert placement.report()["notes"][-1] == "In cross-validation, the votes on 250 documents improved diet."


@pytest.mark.parametrize(
    "votes",
    [
        *(labels("diet", np.random.default_rng(seed).random(60 * seed) < 0.4) for seed in (1, 2, 5)),
        labels("diet", [True] * 100),
        labels("diet", [False] * 100),
        labels("diet", [False, True]),
        labels("no such field", [True, False] * 20),
    ],
)
def test_votes_that_teach_nothing_change_nothing(votes):
    placement = fit(community(TEXTS, field_labels=votes))
    assert (placement.scores == fit(community(TEXTS)).scores).all()
    assert placement.report()["learned_fields"] == []


def test_new_votes_read_no_document_again(model, tmp_path, monkeypatch):
    context = {"word_vectors": str(model), "cache": tmp_path / "cache"}
    voted = community(TEXTS, field_labels=labels("work", TOPIC_OF_TEXT == "school"))
    fresh = fit(voted, word_vectors=str(model))
    fit(community(TEXTS), **context)
    monkeypatch.delattr(Bert, "encode")
    np.testing.assert_allclose(fit(voted, **context).scores, fresh.scores, atol=2e-4)


def test_after_a_new_post_only_that_is_read(model, tmp_path, monkeypatch):
    context, texts = {"word_vectors": str(model), "cache": tmp_path / "cache"}, [*TEXTS, "sushi dinner"]
    fresh = fit(community(texts), 100_000, word_vectors=str(model))
    fit(community(TEXTS), 100_000, **context)
    read, encode = [], Bert.encode
    monkeypatch.setattr(Bert, "encode", lambda bert, batch, threads: read.extend(batch) or encode(bert, batch, threads))
    np.testing.assert_allclose(fit(community(texts), 100_000, **context).scores, fresh.scores, atol=1e-4)
    assert read == ["sushi dinner"]


def test_a_text_has_one_score_wherever_it_stands_and_whether_or_not_it_was_sampled(model):
    scores = fit(community(TEXTS * 2), word_vectors=str(model)).scores
    np.testing.assert_allclose(scores[: len(TEXTS)], scores[len(TEXTS) :], atol=1e-5)
    backwards = fit(community(TEXTS[::-1] * 2), word_vectors=str(model)).scores
    np.testing.assert_allclose(backwards[::-1], scores, atol=1e-4)
