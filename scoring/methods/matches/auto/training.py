"""Weighs the features by a logistic regression on held-out replies, which also calibrates the chance of a reply.

This is stacking: Wolpert 1992, "Stacked Generalization". In each fold the features are made without the replies that
the regression is to predict. Interest takes the same weights with two of them raised, so it is not calibrated.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from scoring.methods.arithmetic import Named
from scoring.methods.base import Context
from scoring.methods.matches.auto.features import Features, RoleFeatures
from scoring.methods.matches.auto.folds import Activity
from scoring.methods.matches.auto.hinge_basis import HingeBasis
from scoring.methods.matches.auto.model import Logit, PairModel
from scoring.methods.matches.auto.overlap import Overlap
from scoring.methods.matches.auto.traits import Traits
from scoring.methods.matches.eligibility import Eligibility
from scoring.methods.matches.history import History
from scoring.methods.models.logistic import fit_logistic

Weights = dict[str, float]


class Prior(NamedTuple):
    """Of a weight. With little data, the weight stays near its mean."""

    mean: float
    deviation: float


# The features of a pair in "the decider says yes to the asker". Tuned
PAIR_PRIORS = {
    "likeness": Prior(0.1, 0.03),  # of their profiles, in general
    "reply_traits": Prior(0.6, 0.1),  # whether such deciders say yes to such askers
    "decider_choice_traits": Prior(0.2, 0.1),  # whether people like the decider contact people like the asker
    "asker_choice_traits": Prior(0, 0.1),  # and the other way round
    "decider_wants_met": Prior(1, 1),
    "asker_wants_met": Prior(0.5, 1),
}
# A young contact may yet be answered. Two features take up that shortfall, and are 0 in every prediction. Convention
CONTACT_PRIORS = {"constant": Prior(0, 2), "young": Prior(-0.3, 1), "very_young": Prior(-0.3, 1)}
VERY_YOUNG_POWER = 8  # of `young`, which falls from 1 to 0 over the pending days. Convention
# The features of one person, as the decider or as the asker: see `RoleFeatures`. Tuned
NEWCOMER_PRIOR, EFFECT_PRIOR = Prior(0, 0.1), Prior(0.6, 0.3)
PROFILE_PRIORS = {"replies": Prior(0.1, 0.08), "decisions": Prior(0.35, 0.08), "volume": Prior(0.35, 0.08)}
# Of each hinge column. Idle time may matter much, and each of the many other covariates only a little. Tuned
IDLE_TIME_PRIOR, COVARIATE_PRIOR = Prior(0, 0.25), Prior(0, 0.02)
# The least slope of the logit of interest on these two features: see `_for_interest`. Tuned
LEAST_SLOPES = {"decider_choice_traits": 0.5, "decider_wants_met": 1}

MOST_EXAMPLES = 100_000  # over all folds. Bound
PEOPLE_AT_ONCE = 20_000  # Bound


class Examples(NamedTuple):
    """Training examples: one held-out contact each."""

    of_pairs: Named
    deciders: RoleFeatures
    askers: RoleFeatures
    said_yes: np.ndarray


def train(
    activity: Activity, traits: Traits, overlap: Overlap, eligibility: Eligibility, calibrate: bool, context: Context
) -> PairModel:
    """Without `calibrate`, the weights are the priors' means: good for an order, but not for showing as chances."""
    random = np.random.default_rng(context.seed)
    folds = activity.folds(random) if calibrate else []
    examples = []
    for number, fold in enumerate(folds):
        context.progress(number / (len(folds) + 1), "Making training examples")
        known, held_out = activity.split(fold)
        held_out = held_out.sample(MOST_EXAMPLES // len(folds), random)
        examples.append(_examples(Features.of(known, traits, eligibility, random), traits, overlap, held_out))

    context.progress(len(folds) / (len(folds) + 1), "Learning from all contacts")
    features = Features.of(activity, traits, eligibility, random)
    if examples:
        joined = _joined(examples)
        weights, as_decider, as_asker = _regression(joined, features)
        for_interest = _for_interest(weights, joined.of_pairs)
    else:
        for_interest = weights = {name: float(prior.mean) for name, prior in PAIR_PRIORS.items()}
        as_decider, as_asker = features.deciders.effect, features.askers.effect

    interest = Logit(
        of_user=as_decider,
        of_candidate=as_asker,
        table=_trait_table(traits, features, for_interest),
        user_wants=for_interest["decider_wants_met"],
        candidate_wants=for_interest["asker_wants_met"],
    )
    reply = Logit(
        of_user=as_asker,
        of_candidate=as_decider,
        table=_trait_table(traits, features, weights).T,
        user_wants=weights["asker_wants_met"],
        candidate_wants=weights["decider_wants_met"],
    )
    return PairModel(traits, overlap, interest, reply, overlap_alone=False)


def from_overlap_alone(traits: Traits, overlap: Overlap) -> PairModel:
    nobody, nothing = np.zeros(overlap.wants.shape[0]), np.zeros((len(traits), len(traits)))
    interest = Logit(nobody, nobody, nothing, user_wants=1, candidate_wants=0)
    reply = Logit(nobody, nobody, nothing, user_wants=0, candidate_wants=1)
    return PairModel(traits, overlap, interest, reply, overlap_alone=True)


def _examples(features: Features, traits: Traits, overlap: Overlap, held_out: History) -> Examples:
    decider, asker = held_out.recipient, held_out.sender
    young = (1 - held_out.age / max(held_out.pending_days, 1e-9)).clip(min=0)
    of_pairs = {
        "likeness": traits.pair_values(traits.overall_likeness, decider, asker),
        "reply_traits": traits.pair_values(features.reply_table, decider, asker),
        "decider_choice_traits": traits.pair_values(features.choice_table, decider, asker),
        "asker_choice_traits": traits.pair_values(features.choice_table, asker, decider),
        "decider_wants_met": overlap.shares_met(decider, asker),
        "asker_wants_met": overlap.shares_met(asker, decider),
        "constant": np.ones(len(held_out)),
        "young": young,
        "very_young": young**VERY_YOUNG_POWER,
    }
    return Examples(of_pairs, features.deciders.take(decider), features.askers.take(asker), held_out.positive)


def _joined(examples: list[Examples]) -> Examples:
    return Examples(
        {name: np.concatenate([fold.of_pairs[name] for fold in examples]) for name in examples[0].of_pairs},
        RoleFeatures.joined([fold.deciders for fold in examples]),
        RoleFeatures.joined([fold.askers for fold in examples]),
        np.concatenate([fold.said_yes for fold in examples]),
    )


def _regression(examples: Examples, everyone: Features) -> tuple[Weights, np.ndarray, np.ndarray]:
    """The weights of a pair's features, and what each person adds to the logit as a decider and as an asker."""
    pair_priors = PAIR_PRIORS | CONTACT_PRIORS
    decider, asker = _RoleColumns.over(examples.deciders), _RoleColumns.over(examples.askers)
    blocks = [
        np.column_stack([examples.of_pairs[name] for name in pair_priors]).astype(np.float32),
        decider.columns(examples.deciders),
        asker.columns(examples.askers),
    ]
    means, deviations = np.array([*pair_priors.values(), *decider.priors, *asker.priors]).T
    found = fit_logistic(blocks, examples.said_yes, deviations, means)
    of_pairs, of_deciders, of_askers = np.split(found, [len(pair_priors), len(pair_priors) + len(decider.priors)])
    weights = dict(zip(pair_priors, of_pairs.tolist(), strict=True))
    as_decider = weights["constant"] + decider.terms(everyone.deciders, of_deciders)
    return weights, as_decider, asker.terms(everyone.askers, of_askers)


@dataclass(frozen=True)
class _RoleColumns:
    """Turns a role's features into columns of the regression.

    Someone with a history is described by it. A newcomer is an average person, but for what their profile predicts.
    """

    mean_effect: float
    mean_from_profile: dict[str, float]
    hinges: HingeBasis
    covariates: list[str]

    @classmethod
    def over(cls, features: RoleFeatures) -> Self:
        known = features if features.is_new.all() else features.take(~features.is_new)
        from_profile = {name: values.mean() for name, values in known.from_profile.items()}
        hinges = HingeBasis.over(np.column_stack(list(known.covariates.values())))
        return cls(known.effect.mean(), from_profile, hinges, list(known.covariates))

    @property
    def priors(self) -> list[Prior]:
        of_covariates = [IDLE_TIME_PRIOR if name == "idle_time" else COVARIATE_PRIOR for name in self.covariates]
        of_profile = [PROFILE_PRIORS[name] for name in self.mean_from_profile]
        of_hinges = of_covariates * len(self.hinges.lows)  # in the order of `HingeBasis.columns`
        return [NEWCOMER_PRIOR, EFFECT_PRIOR, *of_profile, *of_hinges]

    def columns(self, features: RoleFeatures) -> np.ndarray:
        is_new, is_known = features.is_new, ~features.is_new
        from_profile = [is_new * (features.from_profile[name] - mean) for name, mean in self.mean_from_profile.items()]
        hinges = is_known[:, None] * self.hinges.columns(np.column_stack(list(features.covariates.values())))
        effect = is_known * (features.effect - self.mean_effect)
        return np.column_stack([is_new, effect, *from_profile, hinges]).astype(np.float32)

    def terms(self, features: RoleFeatures, weights: np.ndarray) -> np.ndarray:
        people = np.arange(len(features.is_new))
        blocks = np.array_split(people, len(people) // PEOPLE_AT_ONCE + 1)
        return np.concatenate([self.columns(features.take(block)) @ weights for block in blocks])


def _for_interest(weights: Weights, of_pairs: Named) -> Weights:
    """Whom people choose, and what they want, shows their interest even where it tells nothing about their replies.

    So those two weights are raised, until the pair's features together rise with each by its least slope.
    """
    total = sum(weights[name] * of_pairs[name] for name in PAIR_PRIORS)
    raised = dict(weights)
    for name, least_slope in LEAST_SLOPES.items():
        centred = of_pairs[name] - of_pairs[name].mean()
        if centred.any():
            slope = (centred * total).sum() / (centred @ centred)
            raised[name] += max(least_slope - slope, 0)
    return raised


def _trait_table(traits: Traits, features: Features, weights: Weights) -> np.ndarray:
    """`T`: the decider's traits by the asker's."""
    table = (
        weights["likeness"] * traits.overall_likeness
        + weights["reply_traits"] * features.reply_table
        + weights["decider_choice_traits"] * features.choice_table
        + weights["asker_choice_traits"] * features.choice_table.T
    )
    return table.astype(np.float32)
