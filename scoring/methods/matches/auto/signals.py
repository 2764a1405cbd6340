"""Everything that the past says about people and about pairs of traits."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logit

from scoring.methods.arithmetic import ratio
from scoring.methods.matches.auto.choices import choices
from scoring.methods.matches.auto.pair_effects import pair_effects
from scoring.methods.matches.auto.past import Past
from scoring.methods.matches.auto.person_effects import from_profiles, person_effects
from scoring.methods.matches.auto.traits import Traits
from scoring.methods.matches.eligibility import Eligibility
from scoring.methods.matches.history import UNANSWERED, History

MOST_PAIRS = 1_000_000  # for the tables, which change little beyond that
PRIOR_CONTACTS = 3
LONG_AGO = 365  # days


@dataclass(frozen=True)
class Signals:
    """The arrays by person end with a stranger."""

    effects: np.ndarray  # openness and appeal
    expected: np.ndarray  # the same from the profile alone, as told by replies, by all decisions and by volumes
    is_new: np.ndarray  # has neither contacts nor interactions
    idleness: np.ndarray  # the logarithm of the days since they last wrote to anyone or answered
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
        sender, other, chosen = choices(contacts.sample(MOST_PAIRS // 2, random), eligibility, random)
        choosing = pair_effects(traits, sender, other, chosen, np.zeros(len(chosen)))
        partners = Partners(contacts)
        about = [*in_decisions[:2], *in_replies[:2], *_counts(contacts, partners, in_decisions), *_activity(past)]
        seen = np.r_[contacts.sender, contacts.recipient, past.writer, past.reader]
        is_new = np.bincount(seen, minlength=n) == 0
        expected = np.stack([in_replies[2:], in_decisions[2:], _volumes_by_profile(traits, contacts, partners)], axis=2)
        measures = np.array(about, np.float32).T
        return cls(in_decisions[:2], expected, is_new, _idleness(past), measures, replying, choosing)


class Partners:
    """Those with whom each person has a contact, either way."""

    def __init__(self, contacts: History) -> None:
        self._links = (contacts.sent + contacts.sent.T).sign()
        self._links.resize(contacts.n_users + 1, contacts.n_users + 1)
        self._degrees = self._links.sum(axis=1)
        self.degrees_around = np.array([self.mean(self._degrees), self.mean(self.mean(self._degrees))])

    def mean(self, values: np.ndarray) -> np.ndarray:
        return ratio(self._links @ values, self._degrees)


def _decisions(replies: History, contacts: History) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Who decided, about whom, and how. A contact is a yes; one that is also seen as a reply counts once."""
    replies = replies.take(~replies.returned)
    said_yes = np.r_[replies.positive, np.ones(len(contacts), bool)]
    return np.r_[replies.recipient, contacts.sender], np.r_[replies.sender, contacts.recipient], said_yes


def _counts(contacts: History, partners: Partners, effects: np.ndarray) -> list[np.ndarray]:
    """Each person's contacts by kind, and measures of the people they are in touch with."""
    kinds = (contacts, contacts.take(contacts.positive), contacts.settled.take(~contacts.settled.positive))
    sizes = np.log1p([*(count for kind in kinds for count in _sent_and_received(kind)), *partners.degrees_around])
    return [*sizes, partners.mean(effects[0] - effects[0, -1]), partners.mean(effects[1])]


def _volumes_by_profile(traits: Traits, contacts: History, partners: Partners) -> list[np.ndarray]:
    """Whether people with each profile send, and receive, more contacts than those around them."""
    around, volumes = partners.degrees_around.mean(axis=0), []
    for counts in _sent_and_received(contacts):
        usual = around * ratio(counts.sum(), around.sum())
        # As for a logit: with about half of the chances taken, the counts vary half as much as Poisson's.
        volumes.append(from_profiles(traits, counts - usual, usual / 2))
    return volumes


def _sent_and_received(contacts: History) -> list[np.ndarray]:
    return [np.bincount(people, minlength=contacts.n_users + 1) for people in (contacts.sender, contacts.recipient)]


def _idleness(past: Past) -> np.ndarray:
    """A reply has no time of its own, so it counts from its contact's."""
    contacts, days = past.contacts, np.full(past.contacts.n_users + 1, LONG_AGO, np.float32)
    answered = contacts.take(contacts.reply != UNANSWERED)
    np.minimum.at(
        days, np.r_[past.writer, contacts.sender, answered.recipient], np.r_[past.age, contacts.age, answered.age]
    )
    return np.log(days + 0.1)


def _activity(past: Past) -> list[np.ndarray]:
    """How much each person has lately written and been written to, and how their latest contacts went."""
    contacts, n = past.contacts, past.contacts.n_users + 1
    measures = []
    week = np.exp(-contacts.age / 7)
    rate = (contacts.positive.sum() + 1) / (len(contacts) + 2)
    degrees = np.bincount(np.r_[contacts.sender, contacts.recipient], minlength=n)
    for people, in_contacts in ((past.writer, contacts.sender), (past.reader, contacts.recipient)):
        measures += [np.log1p(np.bincount(people, past.count * np.exp(-past.age / days), n)) for days in (1, 7)]
        measures.append(np.log((np.bincount(people, past.count, n) + 2) / (degrees + 1)) * bool(len(people)))
        positives, all_ = np.bincount(in_contacts, week * contacts.positive, n), np.bincount(in_contacts, week, n)
        measures.append(logit((positives + PRIOR_CONTACTS * rate) / (all_ + PRIOR_CONTACTS)) * week.any())
    return measures
