import numpy as np
import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.networkx_ties import PlainAfpIh
from scoring.methods.community import Community
from scoring.methods.ties.interaction import Activity, interaction_strength
from scoring.methods.ties.network import Network
from scoring.methods.ties.regions import three_way
from tests.ties.examples import EDGE, all_pairs, fit, interactions, links, placement, random_community, worked_example

A, FRIENDS_OF_A = np.zeros(3, int), np.array([1, 2, 3])
quick = settings(max_examples=20)


def test_interaction_strength_of_the_worked_example():
    data, fields = worked_example()
    strength = interaction_strength(Activity.of(data, Network.of(data).counts), three_way(data, fields), True, True)
    assert strength.toarray()[0, 1:] == pytest.approx([0.9344, 0.4138, 0], abs=5e-5)


def test_parts_and_scores_of_the_worked_example():
    method = fit("afp-ih", *worked_example())
    _, common_friend_rate, similarity = method.parts(A, FRIENDS_OF_A).T
    assert common_friend_rate == pytest.approx([0.3333, 0.6667, 0.3333], abs=5e-5)
    assert similarity == pytest.approx([0.3857, 0, 0.7714], abs=5e-5)
    assert method.predict(A, FRIENDS_OF_A)["score"] == pytest.approx([0.6157, 0.3772, 0.3314], abs=5e-5)


def test_the_score_is_the_parts_times_the_chosen_weights():
    method = fit("afp-ih", *worked_example(), weights=[0.1, 0.7, 0.2])
    assert method.predict(A, FRIENDS_OF_A)["score"] == pytest.approx(method.parts(A, FRIENDS_OF_A) @ [0.1, 0.7, 0.2])


@pytest.mark.parametrize("weights", [[0.5, 0.5, 0.5], [1.2, -0.1, -0.1], [0.5, 0.5]])
def test_weights_must_be_three_shares_of_one(weights):
    with pytest.raises(pydantic.ValidationError):
        fit("afp-ih", *worked_example(), weights=weights)


@pytest.mark.parametrize(("name", "options"), [("afp-ih", {}), ("afp-ih-2", {"by_habit": False})])
@quick
@given(st.integers(0, 10_000))
def test_every_pair_scores_as_in_the_plain_loops(name, options, seed):
    data, fields = random_community(seed)
    users, others = all_pairs(data)
    expected = PlainAfpIh(data, fields, **options).scores(zip(users, others, strict=True))
    assert fit(name, data, fields).predict(users, others)["score"] == pytest.approx(list(expected.values()))


@quick
@given(st.integers(0, 10_000))
def test_the_first_ablation_weighs_every_field_alike(seed):
    data, fields = random_community(seed)
    plain = PlainAfpIh(data, fields, by_field=False).strengths
    expected = [plain[i].get(j, 0) for i, j in zip(*all_pairs(data), strict=True)]
    assert fit("afp-ih-1", data, fields).parts(*all_pairs(data))[:, 0] == pytest.approx(expected)


def test_the_first_ablation_compares_posts_by_their_words():
    data, fields = worked_example()
    texts = ["pizza", "football", "pizza", "pizza", "tennis", "football pizza"]
    method = fit("afp-ih-1", data.with_tables(posts=data.posts.assign(text=texts)), fields)
    assert method.parts(A, FRIENDS_OF_A)[:, 2] == pytest.approx([0.5**0.5, 0, 1])


@quick
@given(st.integers(0, 10_000))
def test_the_third_ablation_equals_afp_ih_on_each_documents_best_field(seed):
    data, fields = random_community(seed)
    fields = placement(data, fields.scores.clip(min=EDGE))  # so that everyone who posts has a post in a field
    best = placement(data, np.eye(3)[fields.scores.argmax(axis=1)])
    whole, ablated = (
        fit(*case).parts(*all_pairs(data)) for case in (("afp-ih", data, best), ("afp-ih-3", data, fields))
    )
    assert ablated * [1, 1, 1.8 / 3.3] == pytest.approx(whole)


def test_the_third_ablation_puts_a_document_with_no_known_word_in_no_field():
    data, fields = worked_example()
    without_reply = data.with_tables(interactions=data.interactions.assign(count=[6, 1, 0, 0, 1]))
    assert fit("afp-ih-3", without_reply, fields).parts(A, FRIENDS_OF_A)[:, 0].tolist() == [1, 0, 0]


def test_with_no_text_interactions_still_count():
    data = Community.from_tables(
        friendships=links("AB", "AC", "AD"), interactions=interactions(("A", "B", "like", 1), ("A", "C", "like", 4))
    )
    assert fit("afp-ih", data).predict(A, FRIENDS_OF_A)["score"] == pytest.approx([0.1, 0.4, 0])
