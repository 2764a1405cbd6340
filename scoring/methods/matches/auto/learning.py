"""Learns how much each signal is worth from contacts that it has not seen, which also calibrates the chances."""

import numpy as np

from scoring.methods.base import Context
from scoring.methods.matches.auto.blend import logistic_weights
from scoring.methods.matches.auto.chances import Chances, Terms
from scoring.methods.matches.auto.overlap import Overlap
from scoring.methods.matches.auto.past import Past
from scoring.methods.matches.auto.roles import ASKER, DECIDER, Role, facts_of
from scoring.methods.matches.auto.signals import Signals
from scoring.methods.matches.auto.traits import Traits
from scoring.methods.matches.eligibility import Eligibility
from scoring.methods.matches.history import History

MOST_EXAMPLES = 100_000
# The prior mean and spread of each plain weight in "the decider says yes to the asker".
PRIORS = {
    "constant": (0, 2),
    "likeness": (0.1, 0.03),
    "replying": (0.6, 0.1),
    "decider chooses": (0.2, 0.1),
    "asker chooses": (0, 0.1),
    "decider wants": (1, 1),
    "asker wants": (0.5, 1),
    # A young contact may yet be answered. These take up that shortfall, and are 0 in every prediction.
    "young": (-0.3, 1),
    "very young": (-0.3, 1),
}
PAIR_TERMS = ("likeness", "replying", "decider chooses", "asker chooses", "decider wants", "asker wants")
LEAST_FOR_INTEREST = {"decider chooses": 0.5, "decider wants": 1}


def learn_chances(
    past: Past, traits: Traits, overlap: Overlap, eligibility: Eligibility, calibrate: bool, context: Context
) -> Chances:
    """Without `calibrate`, the weights are the priors: good for an order, but not for showing as chances."""
    random = np.random.default_rng(context.seed)
    rehearsals = past.rehearsals(random) if calibrate else []
    examples = []
    for done, rehearsal in enumerate(rehearsals):
        context.progress(done / (len(rehearsals) + 1), "Rehearsing on held-out contacts")
        known, asked = past.before(*rehearsal)
        asked = asked.sample(MOST_EXAMPLES // len(rehearsals), random)
        examples.append(_examples(Signals.of(known, traits, eligibility, random), traits, overlap, asked))
    context.progress(len(rehearsals) / (len(rehearsals) + 1), "Learning from all contacts")
    signals = Signals.of(past, traits, eligibility, random)
    keen = weights = {name: float(mean) for name, (mean, _) in PRIORS.items()}
    as_decider, as_asker = signals.effects
    if examples:
        plain, *others = map(np.concatenate, zip(*examples, strict=True))
        weights, as_decider, as_asker = _blend(signals, plain, *others)
        keen = _for_interest(weights, dict(zip(PRIORS, plain.T, strict=True)))
    interest = Terms(as_decider, as_asker, _table(traits, signals, keen), keen["decider wants"], keen["asker wants"])
    reply = Terms(
        as_asker, as_decider, _table(traits, signals, weights).T, weights["asker wants"], weights["decider wants"]
    )
    return Chances(traits, overlap, (interest, reply), overlap_alone=False)


def overlap_alone(traits: Traits, overlap: Overlap) -> Chances:
    nobody, nothing = np.zeros(overlap.wants.shape[0]), np.zeros((len(traits), len(traits)))
    sides = Terms(nobody, nobody, nothing, 1, 0), Terms(nobody, nobody, nothing, 0, 1)
    return Chances(traits, overlap, sides, overlap_alone=True)


def _examples(signals: Signals, traits: Traits, overlap: Overlap, asked: History) -> tuple[np.ndarray, ...]:
    """The plain columns in the order of `PRIORS`, the facts of decider and asker, and the replies."""
    decider, asker = asked.recipient, asked.sender
    youth = (1 - asked.age / max(asked.pending_days, 1e-9)).clip(min=0)
    plain = [
        np.ones(len(asked)),
        traits.pair_values(traits.overall_likeness, decider, asker),
        traits.pair_values(signals.replying, decider, asker),
        traits.pair_values(signals.choosing, decider, asker),
        traits.pair_values(signals.choosing, asker, decider),
        overlap.shares_met(decider, asker),
        overlap.shares_met(asker, decider),
        youth,
        youth**8,
    ]
    return np.column_stack(plain), facts_of(signals, DECIDER)[decider], facts_of(signals, ASKER)[asker], asked.positive


def _blend(
    signals: Signals, plain: np.ndarray, deciders: np.ndarray, askers: np.ndarray, said_yes: np.ndarray
) -> tuple[dict[str, float], np.ndarray, np.ndarray]:
    """The plain weights, and what each person adds as a decider and as an asker."""
    decider, asker = Role.over(deciders), Role.over(askers)
    columns = np.hstack([plain, decider.columns(deciders), asker.columns(askers)])
    found = logistic_weights(columns, said_yes, *np.array([*PRIORS.values(), *decider.priors, *asker.priors]).T)
    weights = dict(zip(PRIORS, found.tolist(), strict=False))
    decider_weights, asker_weights = np.split(found[len(PRIORS) :], 2)
    as_decider = weights["constant"] + decider.terms(facts_of(signals, DECIDER), decider_weights)
    return weights, as_decider, asker.terms(facts_of(signals, ASKER), asker_weights)


def _for_interest(weights: dict[str, float], columns: dict[str, np.ndarray]) -> dict[str, float]:
    """Whom people choose, and what they want, shows their interest even where it tells nothing about their replies.

    So those two are topped up, as far as the pair terms together do not already rise with them.
    """
    total = sum(weights[name] * columns[name] for name in PAIR_TERMS)
    keen = dict(weights)
    for name, least in LEAST_FOR_INTEREST.items():
        centred = columns[name] - columns[name].mean()
        if centred.any():
            keen[name] += max(least - (centred * total).sum() / (centred @ centred), 0)
    return keen


def _table(traits: Traits, signals: Signals, weights: dict[str, float]) -> np.ndarray:
    """The decider's traits by the asker's."""
    chosen = weights["decider chooses"] * signals.choosing + weights["asker chooses"] * signals.choosing.T
    learnt = weights["replying"] * signals.replying + chosen
    return (weights["likeness"] * traits.overall_likeness + learnt).astype(np.float32)
