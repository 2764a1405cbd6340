"""Reads the seed words that a manager wrote. Each is used, or else refused by name."""

import unicodedata
from collections.abc import Sequence

import regex

from scoring.methods.models.text.stop_words import STOP_WORDS

_SEED = regex.compile(r"[^\s,;|，；、]+")
# Quotes, brackets and the marks that end a sentence stand around a seed. The signs of c++, c# and .net are part of it.
_SURROUNDINGS = regex.compile(r"""^["'\p{Pi}\p{Ps}#]+ | ["'\p{Pf}\p{Pe}.!?:。]+$""", regex.VERBOSE)
_MEANINGFUL = regex.compile(r"[\p{L}\p{N}\p{So}]")  # a letter, a digit, or a sign such as an emoji


def split_seeds(text: str) -> list[str]:
    return list(dict.fromkeys(_SEED.findall(text)))


def plain(seed: str) -> str:
    """The seed as documents are searched for it: in lower case, unless only its capitals tell it from a stop word.

    >>> [plain(seed) for seed in ("C++", "“Tea”", "#travel", "IT", "It")]
    ['c++', 'tea', 'travel', 'IT', 'it']
    """
    bare = _SURROUNDINGS.sub("", unicodedata.normalize("NFKC", seed).replace("’", "'"))
    is_acronym = len(bare) > 1 and bare.isupper() and bare.lower() in STOP_WORDS
    return bare if is_acronym else bare.lower()


def is_usable(seed: str) -> bool:
    """A stop word would draw nearly every document into its field."""
    return plain(seed) not in STOP_WORDS and bool(_MEANINGFUL.search(plain(seed)))


def refused_seeds(text: str) -> list[str]:
    return [seed for seed in split_seeds(text) if not is_usable(seed)]


def refusal(seeds: Sequence[str]) -> str:
    quoted = ", ".join(f"“{seed}”" for seed in seeds)
    return (
        f"{quoted} cannot be used: punctuation and the commonest words say nothing of a subject."
        " Write an abbreviation, such as IT, in capitals."
    )
