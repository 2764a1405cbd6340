"""From text to words, as in section 4.1 of the paper."""

import html
import unicodedata
import warnings
from functools import cache
from importlib.resources import files
from typing import Any

import regex

STOP_WORDS = frozenset(files(__package__).joinpath("stop_words.txt").read_text("utf-8").split())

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


def prose(text: str) -> str:
    """The text without its links, mentions and emoticon codes."""
    plain = unicodedata.normalize("NFKC", html.unescape(text)).replace("’", "'")
    return " ".join(_NOT_PROSE.sub(" ", plain).split())


def words(text: str) -> list[str]:
    """The words that carry meaning, in lower case.

    >>> words("@bob The BEST 火锅[Sun] http://t.cn/x1我们去旅行")
    ['best', '火锅', '旅行']
    """
    found: list[str] = []
    for chinese, other in _RUNS.findall(prose(text).lower()):
        found += _segmenter().cut(chinese) if chinese else [other.removesuffix("'s")]
    return [word for word in found if word not in STOP_WORDS]


@cache
def _segmenter() -> Any:
    with warnings.catch_warnings(action="ignore"):  # jieba's source predates today's Python and setuptools
        import jieba

    # Left to itself, jieba logs to standard error and unmarshals a file that anyone can write in the temporary folder.
    segmenter = jieba.Tokenizer()
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter
