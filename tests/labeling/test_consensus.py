from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labeling.consensus import label_frame, present_digests
from labeling.digests import digest_of
from labeling.models import FieldVote, TieScore
from labeling.tallying import tally
from socialrec.datasets.erasing import erase_person
from socialrec.datasets.importing.report import ImportRefused
from socialrec.datasets.models import Person
from socialrec.datasets.tables import REGIONS
from socialrec.datasets.writing import import_frames

POSTS = {"id": ["p1", "p2"], "user": ["ann", "bo"], "text": ["Noodles for lunch", "跑步五公里"]}
COMMENT = [{"id": "c1", "user": "bo", "to_user": "ann", "type": "comment", "text": "好吃", "post": "p1"}]


def votes_on(document, *regions, field="diet"):
    return [{"document": document, "voter": f"v{n}", "field": field, "region": r} for n, r in enumerate(regions)]


def labels(dataset):
    return label_frame(dataset).to_numpy().tolist()


@given(st.lists(st.sampled_from(REGIONS), min_size=1, max_size=9))
def test_the_label_is_the_region_with_the_most_votes(regions):
    (best, most), *rest = Counter(regions).most_common()
    found = tally(pd.DataFrame(votes_on("p1", *regions)).assign(overrides=False))
    assert found[["region", "votes"]].to_numpy().tolist() == [
        ["" if rest and rest[0][1] == most else best, len(regions)]
    ]


def test_no_votes_give_no_labels(make_dataset):
    assert labels(make_dataset(posts=POSTS)) == []


def test_a_tie_gives_no_label(make_dataset):
    votes = votes_on("p1", "positive", "negative") + votes_on("i:c1", "positive", "boundary", "positive")
    dataset = make_dataset(posts=POSTS, interactions=COMMENT, field_votes=votes)
    assert labels(dataset) == [["i:c1", "diet", "positive", 3]]


@pytest.mark.parametrize("document", ["p1", "i:c1"])
def test_votes_count_only_while_the_text_is_the_one_voted_on(make_dataset, add_rows, document):
    votes = votes_on(document, "positive")
    dataset = make_dataset(posts=POSTS, interactions=COMMENT, field_votes=votes)
    add_rows(dataset, posts=POSTS | {"text": ["Edited", "x"]}, interactions=[COMMENT[0] | {"text": "Edited"}])
    assert labels(dataset) == []
    add_rows(dataset, field_votes=votes)
    assert labels(dataset) == []
    add_rows(dataset, posts=POSTS, interactions=COMMENT)
    assert labels(dataset) == [[document, "diet", "positive", 1]]


def test_the_database_and_python_give_each_document_the_same_digest(make_dataset):
    posts = {"id": ["p1", "p2", "i:c1", "i:like"], "user": "ann", "text": ["Noodles", "跑步", "Shadowed", "A post"]}
    silent = [COMMENT[0] | {"id": key, "text": ""} for key in ("like", "poke")]
    texts = {"p1": "Noodles", "p2": "跑步", "i:c1": "好吃", "i:like": "A post", "i:poke": "", "gone": ""}
    votes = [vote for document in texts for vote in votes_on(document, "positive")]
    dataset = make_dataset(posts=posts, interactions=COMMENT + silent, field_votes=votes)
    expected = {document: text and digest_of(text) for document, text in texts.items()}
    assert dict(FieldVote.objects.values_list("document", "text_digest")) == expected
    assert present_digests(dataset, list(texts)) == expected


def test_votes_imported_before_their_document_are_about_its_first_text(make_dataset, add_rows):
    dataset = make_dataset(field_votes=votes_on("p1", "positive"))
    assert labels(dataset) == []
    add_rows(dataset, posts=POSTS)
    assert len(labels(dataset)) == 1
    add_rows(dataset, posts=POSTS | {"text": ["Edited", "x"]})
    assert labels(dataset) == []


def test_votes_stay_with_the_name_of_their_field(make_dataset, add_rows):
    dataset = make_dataset(posts=POSTS, field_votes=votes_on("p1", "positive"))
    add_rows(dataset, fields={"name": ["cooking"]})
    assert labels(dataset) == []
    add_rows(dataset, fields={"name": ["diet"]})
    assert labels(dataset) == [["p1", "diet", "positive", 1]]


def test_labels_survive_a_replacing_import(make_dataset):
    scores = [{"user": "cy", "friend": "bo", "score": 7}]
    dataset = make_dataset(posts=POSTS, field_votes=votes_on("p1", "positive"), tie_scores=scores)
    import_frames(dataset, {"posts": pd.DataFrame(POSTS)[1:], "users": pd.DataFrame({"id": ["bo"]})}, replace=True)
    import_frames(dataset, {"posts": pd.DataFrame(POSTS)})
    assert len(labels(dataset)) == 1
    assert TieScore.objects.of(dataset).get().user.key == "cy"


@pytest.mark.parametrize("score", [0, 11, 2.5, "high"])
def test_a_score_off_the_scale_is_refused(make_dataset, score):
    with pytest.raises(ImportRefused):
        make_dataset(tie_scores=[{"user": "ann", "friend": "bo", "score": score}])


def test_erasing_a_person_removes_their_labels_and_no_others(make_dataset):
    own_vote = {"document": "p2", "voter": "ann", "field": "diet", "region": "negative"}
    votes = [*votes_on("p1", "positive"), *votes_on("i:c1", "positive"), *votes_on("p2", "negative"), own_vote]
    scores = {"user": ["ann", "bo", "bo"], "friend": ["bo", "ann", "cy"], "score": [1, 2, 3]}
    dataset = make_dataset(posts=POSTS, interactions=COMMENT, field_votes=votes, tie_scores=scores)
    erase_person(dataset, Person.objects.get(key="ann"))
    assert sorted(FieldVote.objects.values_list("document", "voter")) == [("p2", "ann"), ("p2", "v0")]
    assert TieScore.objects.get().score == 3
    assert (dataset.counts["field_votes"], dataset.counts["tie_scores"]) == (2, 1)
