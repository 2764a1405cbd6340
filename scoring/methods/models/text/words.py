"""From text to words, as in section 4.1 of the paper."""

import html
import unicodedata
import warnings
from functools import cache, lru_cache
from typing import Any

import regex

from scoring.methods.models.text.stop_words import STOP_WORDS

# Links and Latin names end at the first Chinese character, which often follows them with no space.
_NOT_PROSE = regex.compile(
    r"""(?:https?://|www\.)[!-~]+
    | (?<![a-z0-9._+-]) [a-z0-9._+-]++ @ [a-z0-9-]+ \. [a-z0-9.-]+  # an e-mail address
    | @ (?: \p{Han}[\w-]{0,29} | [\p{Latin}0-9_-]+ )  # a mention
    | \[ \p{L}{1,10} \]  # an emoticon code
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
# A run of Chinese is capped because jieba's time grows with the square of a run that it does not know.
_RUNS = regex.compile(
    r"(\p{Han}{1,200}) | ( [\p{L}--\p{Han}] (?: [\p{L}\p{M}\d--\p{Han}] | '(?=[a-z]) ){1,39} )",
    regex.VERBOSE | regex.VERSION1,
)
# What an unbroken word is made of. Chinese has no spaces, so it may stand right beside a word in another script.
_LETTER = r"[\p{L}\p{M}\d--\p{Han}]"
# Punctuation that parts two words, as in ice-cream and food_&_drink. A full stop does not: node.js is one name.
_JOINER = regex.compile(r"(?<=[\p{L}\p{M}\d]) [\p{P}--[.'\#@]]+ (?=[\p{L}\d])", regex.VERBOSE | regex.VERSION1)


def prose(text: str, literals: frozenset[str] = frozenset()) -> str:
    """The text without its links, mentions and emoticon codes, unless one of `literals` holds them."""
    plain = unicodedata.normalize("NFKC", html.unescape(text)).replace("’", "'")

    def kept(found: regex.Match[str]) -> str:
        return found[0] if any(found[0].lower() in literal for literal in literals) else " "

    return " ".join(_NOT_PROSE.sub(kept, plain).split())


def words(text: str, literals: frozenset[str] = frozenset()) -> list[str]:
    """The words that carry meaning, in lower case. Each of `literals` is a word as it stands.

    >>> words("@bob The BEST 火锅[Sun] http://t.cn/x1我们去旅行")
    ['best', '火锅', '旅行']
    >>> words("C++, not C#, in 3D", frozenset({"c++", "c", "3d"}))
    ['c++', '3d']
    """
    cleaned = prose(text, literals)
    pieces = _literal_pattern(literals).split(cleaned) if literals else [cleaned]
    found = _split(pieces[0])
    for literal, rest in zip(pieces[1::2], pieces[2::2], strict=True):
        found += [literal if literal in literals else literal.lower(), *_split(rest)]
    return found


def survives_splitting(seed: str) -> bool:
    """Whether `words` keeps a seed's meaning, as it does of tea and rock-and-roll, but not of c++, .net, 3d or r&d."""
    parts = [part for part in _JOINER.split(seed) if len(part) == 1 or part not in STOP_WORDS]
    return bool(words(seed)) and all(map(_is_kept_whole, parts))


def _is_kept_whole(part: str) -> bool:
    return bool(regex.fullmatch(r"\p{Han}+", part)) or "".join(words(part)) == part.removesuffix("'s")


def _split(text: str) -> list[str]:
    found: list[str] = []
    for chinese, other in _RUNS.findall(text.lower()):
        found += _segmenter().cut(chinese) if chinese else [other.removesuffix("'s")]
    return [word for word in found if word not in STOP_WORDS]


@lru_cache(maxsize=8)
def _literal_pattern(literals: frozenset[str]) -> regex.Pattern[str]:
    """Finds the longest literal that is not a piece of a longer word, as c is of cat, c# and c'est."""
    choices = []
    for literal in sorted(literals, key=lambda one: (-len(one), one)):
        body = f"(?i:{regex.escape(literal)})" if literal == literal.lower() else regex.escape(literal)
        before = f"(?<!{_LETTER}'?)" if regex.search(_LETTER, literal, regex.VERSION1) else ""
        ends_in_letter = regex.match(_LETTER, literal[-1], regex.VERSION1)
        after = rf"(?!{_LETTER}|[+#]|'(?!s\b){_LETTER})" if ends_in_letter else ""
        choices.append(before + body + after)
    return regex.compile(f"({'|'.join(choices)})", regex.VERSION1)


@cache
def _segmenter() -> Any:
    with warnings.catch_warnings(action="ignore"):  # jieba's source predates today's Python and setuptools
        import jieba

    # Left to itself, jieba logs to standard error and unmarshals a file that anyone can write in the temporary folder.
    segmenter = jieba.Tokenizer()
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter
