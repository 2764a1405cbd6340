import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from scoring.methods.community import Community
from scoring.methods.matches.attributes import Attributes
from scoring.methods.matches.history import History
from scoring.methods.matches.params import MatchParams
from scoring.methods.matches.rules.growing import grow_rules
from scoring.methods.matches.rules.tables import LookupTable
from tests.matches.worlds import NOW, contacts, fit, people, planted

TABLE = LookupTable(
    contacts=np.array([[60, 30, 10], [90, 5, 25], [0, 0, 0]]),
    positives=np.array([[6, 15, 10], [9, 5, 5], [0, 0, 0]]),
    recipients=np.array([[6, 3, 1], [9, 5, 2], [0, 0, 0]]),
)


@pytest.mark.parametrize(("criterion", "best"), [("SA", [0, 0, -1]), ("RA", [1, 0, 1]), ("SR", [1, 2, -1])])
def test_each_criterion_picks_its_best_value_and_a_success_rate_needs_twenty_contacts(criterion, best):
    assert TABLE.best_values(criterion, min_support=20).tolist() == best


def test_weighted_lift_is_the_number_of_values_times_the_share_sent_to_the_best():
    assert TABLE.weighted_lifts(np.array([1, 2, -1])) == pytest.approx([3 * 30 / 100, 3 * 25 / 120, 0])


def test_a_contact_counts_for_every_pair_of_values_and_never_for_a_missing_one():
    users = people(a={"likes": "art|jazz"}, b={"likes": "Jazz"}, c={})
    data = Community.from_tables(users=users, contacts=contacts(("a", "b", "positive"), ("b", "a"), ("c", "a")))
    (table,) = LookupTable.for_each(Attributes.read(data.profiles, MatchParams()), History.of(data, 7, NOW))
    assert table.contacts.tolist() == [[0, 1], [1, 2]]


def test_an_unanswered_contact_is_pending_for_seven_days_unless_it_has_no_time_or_was_returned():
    rows = [("a", "b", "", "2024-01-20"), ("a", "c", "", "2024-01-12"), ("a", "d"), ("a", "e"), ("e", "a")]
    settled = History.of(Community.from_tables(contacts=contacts(*rows)), 7, NOW).settled
    assert list(zip(settled.recipient, settled.positive, strict=True)) == [(2, 0), (3, 0), (4, 1), (0, 1)]


@settings(max_examples=30, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10_000), min_support=st.integers(1, 30))
def test_growing_rules_with_shared_work_equals_counting_each_rule_afresh(seed, min_support):
    random = np.random.default_rng(seed)
    holders, best = random.random((4, 30)) < 0.7, random.integers(4, size=4).astype(np.int32)
    rows = np.column_stack([random.integers(30, size=(200, 2)), random.integers(4, size=200)]).astype(np.int32)
    conditions = np.array(sorted(random.permutation(4)[:3].tolist() for _ in range(20)), np.int32)
    counts = grow_rules(conditions, best, holders, rows.copy(), min_support)
    for values, found in zip(conditions, counts, strict=True):
        kept = rows
        for value, tally in zip(values, found, strict=True):
            narrower = kept[holders[value, kept[:, 0]] & holders[best[value], kept[:, 1]]]
            is_supported = (narrower[:, 2] < 2).sum() >= min_support
            assert tally.tolist() == (np.bincount(narrower[:, 2], minlength=4) * is_supported).tolist()
            kept = narrower if is_supported else kept


@pytest.fixture(scope="module")
def world():
    tables = planted()
    return tables, fit("rules-sr", tables)


def test_sr_finds_a_planted_rule(world):
    tables, method = world
    engineers = np.flatnonzero(tables["users"]["job"] == "engineer")
    found = [
        method.book.describe(rule, method.market.attributes) for rule in method.book.rule_of[engineers] if rule >= 0
    ]
    assert sum(("job", "engineer", "teacher") in rule for rule in found) > 0.9 * len(engineers)
    assert method.summary["success_rate"] > 2 * method.summary["base_rate"]


def test_a_rules_counts_are_those_of_the_contacts_that_satisfy_it(world):
    tables, method = world
    history, held = History.of(Community.from_tables(**tables), 7, NOW), method.market.attributes.held.toarray()
    for rule in range(len(method.book)):
        own = method.book.conditions[[rule]].indices
        fits = held[history.sender][:, own].all(axis=1) & held[history.recipient][:, method.book.wanted(rule)].all(
            axis=1
        )
        assert (method.book.contacts[rule], method.book.positives[rule]) == (fits.sum(), history.positive[fits].sum())
        assert binomtest(history.positive[fits].sum(), fits.sum(), history.success_rate, "greater").pvalue < 0.05


def test_those_who_fit_the_rule_come_first_and_each_part_is_in_order_of_acceptance(world):
    _, method = world
    lists = method.rank(np.flatnonzero(method.book.rule_of == 0)[:1], 400)
    fits, rates = lists.numbers["rule"] == 0, method.market.acceptance[lists.candidate]
    assert 0 < fits.sum() < len(fits)
    assert fits[: fits.sum()].all()
    assert (np.diff(rates[fits]) <= 0).all()
    assert (np.diff(rates[~fits]) <= 0).all()


@pytest.mark.parametrize("method", ["rules-sa", "rules-ra", "rules-sr"])
def test_random_replies_rarely_give_a_rule(method):
    coverage = [fit(method, planted(200, 4000, rate=0.2, seed=seed)).summary["coverage"] for seed in range(10)]
    assert np.mean(coverage) < 0.05


def test_without_attributes_there_is_no_rule_and_the_run_says_so():
    method = fit("rules-sr", {"contacts": contacts(("a", "b", "positive"), ("c", "a", "negative"))})
    assert "No rule" in method.report()["notes"][0]
    assert method.rank(np.arange(3), 5).numbers["rule"].tolist() == [-1, -1]
