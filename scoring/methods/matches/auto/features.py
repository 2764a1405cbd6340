"""What some of the contacts and interactions say about each person, and about each two traits."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import logit

from scoring.methods.arithmetic import Named, ratio
from scoring.methods.matches.auto.folds import Activity
from scoring.methods.matches.auto.negative_sampling import with_negatives
from scoring.methods.matches.auto.pair_effects import pair_effects
from scoring.methods.matches.auto.person_effects import PersonEffects, from_profiles, person_effects
from scoring.methods.matches.auto.traits import Traits
from scoring.methods.matches.eligibility import Eligibility
from scoring.methods.matches.history import UNANSWERED, History

MOST_PAIRS = 1_000_000  # for the tables of traits, which change little beyond that. Bound
PRIOR_CONTACTS = 3  # at the overall rate, added to someone's recent success rate. Convention
LONG_AGO = 365  # days: the longest idle time, and that of someone who has never written. Convention
LEAST_IDLE_DAYS = 0.1  # added before the logarithm. Convention
PRIOR_MESSAGES_PER_CONTACT = 2  # of one contact that is added to everyone's. Convention
DAY, WEEK = 1, 7  # days in which a recent count fades to 1/e. Convention


class RoleFeatures(NamedTuple):
    """What people bring to a decision, as its decider or as its asker. Each array has an entry per person."""

    is_new: np.ndarray  # has neither contacts nor interactions
    effect: np.ndarray  # a decider's openness, or an asker's appeal
    from_profile: Named  # what the profile alone predicts of that, as told by three kinds of evidence
    covariates: Named  # statistics of activity and of the graph, which `HingeBasis` expands

    def take(self, people: np.ndarray) -> "RoleFeatures":
        from_profile = {name: values[people] for name, values in self.from_profile.items()}
        covariates = {name: values[people] for name, values in self.covariates.items()}
        return RoleFeatures(self.is_new[people], self.effect[people], from_profile, covariates)

    @staticmethod
    def joined(parts: list["RoleFeatures"]) -> "RoleFeatures":
        def by_name(named: list[Named]) -> Named:
            return {name: np.concatenate([part[name] for part in named]) for name in named[0]}

        is_new, effect, from_profile, covariates = map(list, zip(*parts, strict=True))
        return RoleFeatures(np.concatenate(is_new), np.concatenate(effect), by_name(from_profile), by_name(covariates))


@dataclass(frozen=True)
class Features:
    """The arrays by person end with a stranger."""

    deciders: RoleFeatures
    askers: RoleFeatures
    reply_table: np.ndarray  # traits by traits: who says yes to whom when asked
    choice_table: np.ndarray  # whom people choose to contact

    @classmethod
    def of(cls, activity: Activity, traits: Traits, eligibility: Eligibility, random: np.random.Generator) -> Self:
        contacts = activity.contacts
        # A decision is a reply, or the sending of a contact, which is a yes too.
        in_decisions = person_effects(traits, *_decisions(contacts))
        # Pending contacts count as noes here: without them only the quick answers would remain.
        in_replies = person_effects(traits, contacts.recipient, contacts.sender, contacts.positive)

        replies = contacts.settled.sample(MOST_PAIRS, random)
        of_people = in_replies.openness[replies.recipient] + in_replies.appeal[replies.sender]
        reply_table = pair_effects(traits, replies.recipient, replies.sender, replies.positive, of_people)
        choices = with_negatives(contacts.sample(MOST_PAIRS // 2, random), eligibility, random)
        choice_table = pair_effects(traits, *choices, np.zeros(len(choices.sender)))

        partners = _Partners(contacts)
        covariates = {
            "idle_time": _idle_time(activity),
            "openness": in_decisions.openness,
            "appeal": in_decisions.appeal,
            **_counts(contacts),
            **_of_partners(partners, in_decisions),
            **_recent_activity(activity),
        }
        covariates = {name: values.astype(np.float32) for name, values in covariates.items()}
        seen = np.r_[contacts.sender, contacts.recipient, activity.writer, activity.reader]
        is_new = _per_person(contacts, seen) == 0
        openness_from_profile = {
            "replies": in_replies.openness_from_profile,
            "decisions": in_decisions.openness_from_profile,
            "volume": _volume_from_profile(traits, _per_person(contacts, contacts.sender), partners),
        }
        appeal_from_profile = {
            "replies": in_replies.appeal_from_profile,
            "decisions": in_decisions.appeal_from_profile,
            "volume": _volume_from_profile(traits, _per_person(contacts, contacts.recipient), partners),
        }
        deciders = RoleFeatures(is_new, in_decisions.openness, openness_from_profile, covariates)
        askers = RoleFeatures(is_new, in_decisions.appeal, appeal_from_profile, covariates)
        return cls(deciders, askers, reply_table, choice_table)


class _Partners:
    """Those with whom each person has a contact, either way."""

    def __init__(self, contacts: History) -> None:
        self._links = (contacts.sent + contacts.sent.T).sign()
        self._links.resize(contacts.n_users + 1, contacts.n_users + 1)
        self._degrees = self._links.sum(axis=1)
        self.degree_at_one_hop = self.mean(self._degrees)
        self.degree_at_two_hops = self.mean(self.degree_at_one_hop)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return ratio(self._links @ values, self._degrees)


def _per_person(contacts: History, people: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    return np.bincount(people, weights, contacts.n_users + 1)


def _decisions(contacts: History) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Who decided, about whom, and whether it was a yes. A contact that is also seen as a reply counts once."""
    replies = contacts.settled.take(~contacts.settled.returned)
    said_yes = np.r_[replies.positive, np.ones(len(contacts), bool)]
    return np.r_[replies.recipient, contacts.sender], np.r_[replies.sender, contacts.recipient], said_yes


def _counts(contacts: History) -> Named:
    by_outcome = {
        "contacts": contacts,
        "accepted": contacts.take(contacts.positive),
        "not_accepted": contacts.settled.take(~contacts.settled.positive),
    }
    counts = {}
    for outcome, some in by_outcome.items():
        counts[f"{outcome}_sent"] = np.log1p(_per_person(contacts, some.sender))
        counts[f"{outcome}_received"] = np.log1p(_per_person(contacts, some.recipient))
    return counts


def _of_partners(partners: _Partners, effects: PersonEffects) -> Named:
    strangers_openness = effects.openness[-1]
    return {
        "partners_openness": partners.mean(effects.openness - strangers_openness),
        "partners_appeal": partners.mean(effects.appeal),
    }


def _volume_from_profile(traits: Traits, counts: np.ndarray, partners: _Partners) -> np.ndarray:
    """Whether people with each profile have more of these contacts than those around them."""
    around = (partners.degree_at_one_hop + partners.degree_at_two_hops) / 2
    usual = around * ratio(counts.sum(), around.sum())
    # As for a logit: with about half of the chances taken, the counts vary half as much as Poisson's.
    return from_profiles(traits, evidence=counts - usual, precision=usual / 2)


def _idle_time(activity: Activity) -> np.ndarray:
    """The logarithm of the days since each person wrote or answered. A reply counts from its contact's time."""
    contacts = activity.contacts
    answered = contacts.take(contacts.reply != UNANSWERED)
    people = np.r_[activity.writer, contacts.sender, answered.recipient]
    days = np.full(contacts.n_users + 1, LONG_AGO, np.float32)
    np.minimum.at(days, people, np.r_[activity.age, contacts.age, answered.age])
    return np.log(days + LEAST_IDLE_DAYS)


def _recent_activity(activity: Activity) -> Named:
    """How much each person has lately written and been written to, and how their latest contacts went."""
    contacts = activity.contacts
    recency = np.exp(-contacts.age / WEEK)
    overall_rate = (contacts.positive.sum() + 1) / (len(contacts) + 2)
    degrees = _per_person(contacts, np.r_[contacts.sender, contacts.recipient])
    ways = {"sent": (activity.writer, contacts.sender), "received": (activity.reader, contacts.recipient)}
    covariates = {}
    for way, (in_messages, in_contacts) in ways.items():
        for period, days in {"day": DAY, "week": WEEK}.items():
            faded = activity.count * np.exp(-activity.age / days)
            covariates[f"messages_{way}_this_{period}"] = np.log1p(_per_person(contacts, in_messages, faded))
        messages = _per_person(contacts, in_messages, activity.count)
        per_contact = (messages + PRIOR_MESSAGES_PER_CONTACT) / (degrees + 1)
        covariates[f"messages_{way}_per_contact"] = np.log(per_contact) * bool(len(in_messages))
        accepted = _per_person(contacts, in_contacts, recency * contacts.positive) + PRIOR_CONTACTS * overall_rate
        out_of = _per_person(contacts, in_contacts, recency) + PRIOR_CONTACTS
        covariates[f"recent_success_of_{way}"] = logit(accepted / out_of) * recency.any()
    return covariates
