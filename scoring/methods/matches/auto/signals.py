"""Everything that the past says about people and about pairs of traits."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logit

from scoring.methods.arithmetic import ratio
from scoring.methods.matches.auto.pair_effects import pair_effects
from scoring.methods.matches.auto.past import Past
from scoring.methods.matches.auto.person_effects import person_effects
from scoring.methods.matches.auto.traits import Traits
from scoring.methods.matches.eligibility import Eligibility
from scoring.methods.matches.history import History

MOST_PAIRS = 1_000_000  # for the tables, which change little beyond that
PRIOR_CONTACTS = 3
LONG_AGO = 365  # days


@dataclass(frozen=True)
class Signals:
    """The arrays by person end with a stranger."""

    openness: np.ndarray
    appeal: np.ndarray
    about: np.ndarray  # people by further measures, whose worth is left for the blend to find
    replying: np.ndarray  # traits by traits: who says yes to whom when asked
    choosing: np.ndarray  # whom people choose to contact

    @classmethod
    def of(cls, past: Past, traits: Traits, eligibility: Eligibility, random: np.random.Generator) -> Self:
        contacts, n = past.contacts, past.contacts.n_users + 1
        in_decisions = person_effects(traits, *_decisions(contacts.settled, contacts))
        in_replies = person_effects(traits, contacts.recipient, contacts.sender, contacts.positive)
        replies = contacts.settled.sample(MOST_PAIRS, random)
        logits = in_replies[0, replies.recipient] + in_replies[1, replies.sender]
        replying = pair_effects(traits, replies.recipient, replies.sender, replies.positive, logits)
        choosing = _choices(traits, contacts.sample(MOST_PAIRS // 2, random), eligibility, random)
        idle_days = np.full(n, LONG_AGO, np.float32)
        np.minimum.at(idle_days, np.r_[past.writer, contacts.sender], np.r_[past.age, contacts.age])
        about = [*in_decisions, *in_replies[:2], *_counts(contacts, in_decisions), *_activity(past, idle_days)]
        return cls(in_decisions[0], in_decisions[1], np.array(about, np.float32).T, replying, choosing)


def _decisions(replies: History, contacts: History) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Who decided, about whom, and how. A contact is a yes; one that is also seen as a reply counts once."""
    replies = replies.take(~replies.returned)
    said_yes = np.r_[replies.positive, np.ones(len(contacts), bool)]
    return np.r_[replies.recipient, contacts.sender], np.r_[replies.sender, contacts.recipient], said_yes


def _choices(traits: Traits, contacts: History, eligibility: Eligibility, random: np.random.Generator) -> np.ndarray:
    """Set each contact against someone eligible, and as sought-after, whom the sender did not contact."""
    if not len(traits):
        return np.zeros((0, 0))
    queues = eligibility.queues(random.permutation(contacts.recipient))
    passed_over = eligibility.shortlist(contacts.sender, queues, 1, skip=random.random(len(contacts)))[:, 0]
    found = passed_over >= 0
    senders, others = np.tile(contacts.sender[found], 2), np.r_[contacts.recipient[found], passed_over[found]]
    return pair_effects(traits, senders, others, np.repeat([True, False], found.sum()), np.zeros(len(senders)))


def _counts(contacts: History, effects: np.ndarray) -> list[np.ndarray]:
    """Each person's contacts by kind, and the same measures of the people they are in touch with."""
    n, refused = contacts.n_users + 1, contacts.settled.take(~contacts.settled.positive)
    accepted = contacts.take(contacts.positive)
    kinds = (contacts, accepted, refused)
    counts = [np.bincount(people, minlength=n) for kind in kinds for people in (kind.sender, kind.recipient)]
    partners = (contacts.sent + contacts.sent.T).sign()
    partners.resize(n, n)
    degrees = partners.sum(axis=1)

    def around(values: np.ndarray) -> np.ndarray:
        return ratio(partners @ values, degrees)

    sizes = np.log1p([*counts, around(degrees), around(around(degrees))])
    return [*sizes, degrees == 0, around(effects[0] - effects[0, -1]), around(effects[1])]


def _activity(past: Past, idle_days: np.ndarray) -> list[np.ndarray]:
    """How lately and how much each person has written and been written to, and how their latest contacts went."""
    contacts, n = past.contacts, len(idle_days)
    measures = [np.log(idle_days + 0.1)]
    week = np.exp(-contacts.age / 7)
    rate = (contacts.positive.sum() + 1) / (len(contacts) + 2)
    degrees = np.bincount(np.r_[contacts.sender, contacts.recipient], minlength=n)
    for people, in_contacts in ((past.writer, contacts.sender), (past.reader, contacts.recipient)):
        measures += [np.log1p(np.bincount(people, past.count * np.exp(-past.age / days), n)) for days in (1, 7)]
        measures.append(np.log((np.bincount(people, past.count, n) + 2) / (degrees + 1)) * bool(len(people)))
        positives, all_ = np.bincount(in_contacts, week * contacts.positive, n), np.bincount(in_contacts, week, n)
        measures.append(logit((positives + PRIOR_CONTACTS * rate) / (all_ + PRIOR_CONTACTS)) * week.any())
    return measures
