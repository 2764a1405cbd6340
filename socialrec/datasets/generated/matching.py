"""Contacts between women and men, and replies that follow a planted rule among weaker effects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from socialrec.datasets.generated.population import CITIES, OCCUPATIONS, Population
from socialrec.datasets.generated.sampling import DAY, Pairs, Urns, before_end, distinct_pairs, texts_at, weighted


@dataclass(frozen=True)
class Rule:
    """Senders with one value of an attribute get far more positive replies from recipients with another."""

    attribute: str
    sender: str
    recipient: str


class Matching:
    rule = Rule("occupation", sender="engineer", recipient="teacher")

    def __init__(self, people: Population) -> None:
        self.people = people
        rng = people.stream("matching")
        self.appeal = rng.normal(0, 0.6, people.sizes.people)
        self.openness = rng.normal(0, 0.7, people.sizes.people) - 0.4 * self.appeal

    def reply_chances(self, senders: np.ndarray, recipients: np.ndarray) -> np.ndarray:
        """The chance of a positive reply for each pair of positions."""
        people = self.people
        return expit(
            -1.2
            + self.appeal[senders]
            + self.openness[recipients]
            + 2.2 * self._follows_rule(senders, recipients)
            + 0.6 * (people.city[senders] == people.city[recipients])
            + 0.5 * (people.favourite_topic[senders] == people.favourite_topic[recipients])
            - 0.06 * np.abs(people.age[senders] - people.age[recipients])
        )

    def contacts(self) -> pd.DataFrame:
        rng, people = self.people.stream("contacts"), self.people
        by_gender = Urns(people.gender, np.exp(self.appeal), 2)
        by_city = Urns(2 * people.city + people.gender, np.exp(self.appeal), 2 * len(CITIES))

        def draw(size: int) -> Pairs:
            senders = weighted(people.energy, size, rng)
            sought = 1 - people.gender[senders]
            recipients = by_gender.draw(sought, rng)
            locals_ = 2 * people.city[senders] + sought
            nearby = (rng.random(size) < 0.4) & (by_city.sizes[locals_] > 0)
            recipients[nearby] = by_city.draw(locals_[nearby], rng)
            interest = np.exp(-np.abs(people.age[senders] - people.age[recipients]) / 12)
            sent = rng.random(size) < interest * np.where(self._follows_rule(senders, recipients), 1, 0.6)
            return senders[sent], recipients[sent]

        senders, recipients = distinct_pairs(draw, people.sizes.contacts, rng)
        positive = rng.random(len(senders)) < self.reply_chances(senders, recipients)
        unanswered = ~positive & (rng.random(len(senders)) < 0.4)
        return people.named(sender=senders, recipient=recipients).assign(
            reply=texts_at(["negative", "positive"], np.where(unanswered, -1, positive)),
            time=before_end(rng.uniform(0, 180 * DAY, len(senders))),
        )

    def _follows_rule(self, senders: np.ndarray, recipients: np.ndarray) -> np.ndarray:
        occupation = self.people.occupation
        return (occupation[senders] == OCCUPATIONS.index(self.rule.sender)) & (
            occupation[recipients] == OCCUPATIONS.index(self.rule.recipient)
        )
