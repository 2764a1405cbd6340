"""Contacts as choices. Nobody records whom a sender saw and passed over, so a stand-in is drawn."""

from typing import NamedTuple

import numpy as np

from scoring.methods.matches.eligibility import Eligibility
from scoring.methods.matches.history import History


class Choices(NamedTuple):
    sender: np.ndarray
    other: np.ndarray
    was_contacted: np.ndarray


def with_negatives(contacts: History, eligibility: Eligibility, random: np.random.Generator) -> Choices:
    """Each contact, and someone eligible who was not contacted. They are drawn by the contacts that they receive."""
    queues = eligibility.queues(random.permutation(contacts.recipient))
    passed_over = eligibility.first_eligible(contacts.sender, queues, 1, skip=random.random(len(contacts)))[:, 0]
    found = passed_over >= 0
    others = np.r_[contacts.recipient[found], passed_over[found]]
    return Choices(np.tile(contacts.sender[found], 2), others, np.repeat([True, False], found.sum()))
