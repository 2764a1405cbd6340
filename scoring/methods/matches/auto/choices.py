"""Contacts as choices. Nobody records whom a sender saw and passed over, so a stand-in is drawn."""

import numpy as np

from scoring.methods.matches.eligibility import Eligibility
from scoring.methods.matches.history import History


def choices(
    contacts: History, eligibility: Eligibility, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(sender, other, whether chosen): each contact, and someone eligible and as sought-after who was not contacted."""
    queues = eligibility.queues(random.permutation(contacts.recipient))
    passed_over = eligibility.shortlist(contacts.sender, queues, 1, skip=random.random(len(contacts)))[:, 0]
    found = passed_over >= 0
    others = np.r_[contacts.recipient[found], passed_over[found]]
    return np.tile(contacts.sender[found], 2), others, np.repeat([True, False], found.sum())
