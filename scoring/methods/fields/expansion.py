"""Fills up a field that has few seed words in the corpus, such as one given only a name, or in only one language."""

from dataclasses import replace

import numpy as np

from scoring.methods.arithmetic import unit
from scoring.methods.fields.space import Space

ENOUGH_SEEDS = 10  # a field is filled up to so many seeds that the corpus has. Tuned
# Only frequent words are offered, and only those this near to the field's own seeds. Tuned
OFFERED_WORDS, NEAR_ENOUGH = 10_000, 0.5


def expand(space: Space) -> Space:
    """The same space, with each such field's nearest words among its seeds."""
    vocabulary = space.corpus.vocabulary["word"].head(OFFERED_WORDS)
    words, present = space.words[: len(vocabulary)], space.topics.among(vocabulary)
    seeds, centres = list(space.topics.seeds), space.centres.copy()
    for field in range(len(space.topics.names)):
        nearness = np.where(present[:, field], 0, words @ centres[field])
        nearest = np.argsort(-nearness, kind="stable")[: max(ENOUGH_SEEDS - int(present[:, field].sum()), 0)]
        added = nearest[nearness[nearest] >= NEAR_ENOUGH]
        centres[field] = len(seeds[field]) * centres[field] + words[added].sum(axis=0)
        seeds[field] = seeds[field] + vocabulary.iloc[added].tolist()
    return replace(space, topics=replace(space.topics, seeds=seeds), centres=unit(centres))
