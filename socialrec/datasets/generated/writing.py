"""Names and sentences, put together from the parts in `words/`."""

import tomllib
from functools import cache
from importlib.resources import files
from itertools import product
from string import Formatter
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from socialrec.datasets.generated.sampling import texts_at

LANGUAGES = ["english", "chinese"]
TOPICS = ["diet", "entertainment", "shopping", "sports", "traveling", "work", "other"]
OFF_TOPIC = TOPICS.index("other")


def names(language: np.ndarray, gender: np.ndarray, rng: Generator) -> pd.Series:
    pools = [_expand(_words(name)["names"], of) for name in LANGUAGES for of in ("female", "male")]
    return _deal(pools, 2 * language + gender, rng)[0]


def posts(language: np.ndarray, topic: np.ndarray, aside: np.ndarray, rng: Generator) -> pd.Series:
    """A sentence on the topic, often an afterthought, then a remark on the topic `aside` unless that is -1."""
    closers = _pick([_words(name)["closers"] for name in LANGUAGES], language, rng, 0.35)
    parts = [
        _sentences("posts", language, topic, rng),
        _sentences("afterthoughts", language, topic, rng, np.where(aside < 0, 0.6, 0.2)),
        _sentences("asides", language, np.maximum(aside, 0), rng, aside >= 0),
    ]
    return (parts[0] + parts[1] + parts[2] + closers).str.strip()


def comments(language: np.ndarray, topic: np.ndarray, rng: Generator) -> pd.Series:
    openers = _pick([_words(name)["openers"] for name in LANGUAGES], language, rng, 0.5)
    return (openers + _sentences("comments", language, topic, rng)).str.strip()


def item_categories() -> list[str]:
    return list(_words("items"))


def item_names(category: np.ndarray, rng: Generator) -> pd.Series:
    """All different: a name that has to be used again gets a number."""
    titles, reuses = _deal([_expand(parts, "names") for parts in _words("items").values()], category, rng)
    return titles.where(reuses == 0, titles + " " + pd.Series(reuses + 1).astype("str"))


@cache
def _words(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "words" / f"{name}.toml").read_text("utf-8"))


def _expand(parts: dict[str, list[str]], kind: str) -> list[str]:
    """Every way to fill the `{slots}` in the templates `parts[kind]` from the other lists in `parts`."""
    return [text for template in parts.get(kind, [""]) for text in _fillings(template, parts)]


def _fillings(template: str, parts: dict[str, list[str]]) -> list[str]:
    slots = [slot for _, slot, _, _ in Formatter().parse(template) if slot]
    ways = (dict(zip(slots, words, strict=True)) for words in product(*(parts[slot] for slot in slots)))
    return [text[:1].upper() + text[1:] for text in map(template.format_map, ways)]


@cache
def _sentence_pools(kind: str) -> list[list[str]]:
    """A pool per language and topic, in which a template with few fillings is repeated to be as likely as any."""
    pools = []
    for language, topic in product(LANGUAGES, TOPICS):
        parts, space = _words(language)[topic], _words(language)["space"]
        fillings = [_fillings(template, parts) for template in parts.get(kind, [""])]
        most = max(map(len, fillings))
        pools.append([space + text for texts in fillings for text in texts * (most // len(texts))])
    return pools


def _sentences(
    kind: str, language: np.ndarray, topic: np.ndarray, rng: Generator, chance: np.ndarray | float = 1
) -> pd.Series:
    return _pick(_sentence_pools(kind), language * len(TOPICS) + topic, rng, chance)


def _pick(pools: list[list[str]], pool: np.ndarray, rng: Generator, chance: np.ndarray | float) -> pd.Series:
    """With the given chance a text from each entry's pool, else ""."""
    sizes = np.array([len(texts) for texts in pools])
    positions = (np.cumsum(sizes) - sizes)[pool] + rng.integers(sizes[pool])
    everything = [text for texts in pools for text in texts]
    return texts_at(everything, np.where(rng.random(len(pool)) < chance, positions, -1))


def _deal(pools: list[list[str]], pool: np.ndarray, rng: Generator) -> tuple[pd.Series, np.ndarray]:
    """A text from each entry's pool with no repeat until the pool runs out, and how often it had run out."""
    sizes = np.array([len(texts) for texts in pools])
    reuses, place = np.divmod(pd.Series(pool).groupby(pool).cumcount().to_numpy(), sizes[pool])
    shuffled = [texts[position] for texts in pools for position in rng.permutation(len(texts))]
    return texts_at(shuffled, (np.cumsum(sizes) - sizes)[pool] + place), reuses
