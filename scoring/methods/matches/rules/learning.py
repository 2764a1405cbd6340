"""Step 4 of the two-way rules: grow each person's rule, condition by condition, and keep the best."""

import numpy as np
from scipy import sparse
from scipy.special import bdtrc

from scoring.methods.arithmetic import ratio
from scoring.methods.base import Context
from scoring.methods.matches.attributes import Attributes
from scoring.methods.matches.history import History
from scoring.methods.matches.params import MatchParams
from scoring.methods.matches.rules.book import Rulebook
from scoring.methods.matches.rules.growing import grow_rules
from scoring.methods.matches.rules.tables import Criterion, LookupTable
from scoring.methods.threads import on_threads

PEOPLE_PER_BLOCK = 5000  # Bound


def learn_rules(
    attributes: Attributes,
    history: History,
    people: np.ndarray,
    criterion: Criterion,
    params: MatchParams,
    context: Context,
) -> Rulebook:
    """Rules for `people`, chosen on one half of the contacts and tested on the other.

    Tested on the very contacts that chose it, a rule passes far too often when replies are random.
    """
    half = history.folds(2, np.random.default_rng(context.seed))
    halves = [history.take(half == 0), history.take(half == 1)]
    best, lifts = _best_values(attributes, halves[0], criterion, params.min_support)
    conditions = _by_falling_lift(attributes, lifts, people)
    order = np.lexsort(conditions.T[::-1])
    people, conditions = people[order], conditions[order]
    holders = attributes.held.T.toarray(order="C")
    contacts = np.column_stack([history.sender, history.recipient, 2 * half + history.positive]).astype(np.int32)

    def grow(start: int) -> tuple[np.ndarray, np.ndarray]:
        block = conditions[start : start + PEOPLE_PER_BLOCK]
        counts = grow_rules(block, best, holders, contacts.copy(), params.min_support)
        last = _best_lengths(counts, halves[0].success_rate, halves[1].success_rate, params.significance)
        in_rule = counts.any(axis=2) & (np.arange(block.shape[1]) <= last[:, None])
        return np.sort(np.where(in_rule, block, -1), axis=1), counts[np.arange(len(block)), last]

    starts, message = range(0, len(people), PEOPLE_PER_BLOCK), f"Growing the {criterion} rules"
    rules, counts = on_threads(grow, starts, context.threads, lambda share: context.progress(share, message))
    has_rule = rules[:, -1] >= 0
    return _rulebook(history.n_users, people[has_rule], rules[has_rule], counts[has_rule], best)


def _best_values(
    attributes: Attributes, history: History, criterion: Criterion, min_support: int
) -> tuple[np.ndarray, np.ndarray]:
    """For every sender value, its best recipient value and its weighted lift."""
    best, lifts = np.zeros(len(attributes.attribute_of), np.int32), np.zeros(len(attributes.attribute_of))
    for column, table in zip(attributes.columns, LookupTable.for_each(attributes, history), strict=True):
        chosen = table.best_values(criterion, min_support)
        best[column.values], lifts[column.values] = column.start + chosen.clip(min=0), table.weighted_lifts(chosen)
    return best, lifts


def _by_falling_lift(attributes: Attributes, lifts: np.ndarray, people: np.ndarray) -> np.ndarray:
    """A row of values per person, padded with -1. Of several values of one attribute, the highest lift counts."""
    by_lift = np.argsort(-lifts, kind="stable")[: (lifts > 0).sum()]
    person, place = attributes.held[people][:, by_lift].nonzero()
    places = np.full((len(people), max(len(attributes.columns), 1)), len(by_lift), np.int32)
    np.minimum.at(places, (person, attributes.attribute_of[by_lift[place]]), place)
    return np.append(by_lift, -1).astype(np.int32)[np.sort(places, axis=1)]


def _best_lengths(counts: np.ndarray, choosing_rate: float, testing_rate: float, significance: float) -> np.ndarray:
    """Per person, the last condition of the significant rule with the highest success rate; -1 if there is none.

    A rule is put to the test if it is significant on the choosing half and beats every shorter one there. A person's
    tested rules share the significance level, so that random replies give a rule no more often than that.
    """
    choosing, testing = counts[..., :2], counts[..., 2:]
    rates = ratio(choosing[..., 1], choosing.sum(axis=2)) * (_p_values(choosing, choosing_rate) <= significance)
    is_tested = np.diff(np.maximum.accumulate(rates, axis=1), axis=1, prepend=0) > 0
    passes = is_tested & (_p_values(testing, testing_rate) * is_tested.sum(axis=1, keepdims=True) <= significance)
    return np.where(passes.any(axis=1), (rates * passes).argmax(axis=1), -1)


def _p_values(counts: np.ndarray, overall_rate: float) -> np.ndarray:
    """The one-sided exact binomial test of (negative, positive) counts against the overall rate."""
    return bdtrc(counts[..., 1] - 1, counts.sum(axis=-1), overall_rate)


def _rulebook(n_users: int, people: np.ndarray, rules: np.ndarray, counts: np.ndarray, best: np.ndarray) -> Rulebook:
    rules, first, rule, senders = np.unique(rules, axis=0, return_index=True, return_inverse=True, return_counts=True)
    order = np.argsort(-senders, kind="stable")
    rule_of = np.full(n_users, -1, np.int32)
    rule_of[people] = np.argsort(order)[rule]
    rules, counts = rules[order], counts[first[order]]
    row, place = np.nonzero(rules >= 0)
    conditions = sparse.csr_array((np.ones(len(row), bool), (row, rules[row, place])), shape=(len(rules), len(best)))
    return Rulebook(rule_of, conditions, best, counts.sum(axis=1), counts[:, 1] + counts[:, 3])
