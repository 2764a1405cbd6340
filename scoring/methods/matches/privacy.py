"""Which attributes stay off until a manager switches them on, judged by their names and by their values."""

import re
from collections.abc import Iterable, Sequence

from scoring.methods.matches.cells import GENDERS, number_in, values_of
from scoring.methods.multivalued import with_bars

SENSITIVE, IDENTIFIER = "sensitive", "identifier"
# What is learnt about fewer people would describe their private replies. Five is a common least cell size.
LEAST_GROUP = 5

# Each pattern is sought at the start of a word of the column's name; Chinese has no word boundaries.
_SENSITIVE_NAME = re.compile(
    r"race\b|races\b|racial|ethni|skin|caste\b|tribe|tribal|indigenous|nationalit|national origin|citizen|immigra"
    r"|visa\b|relig|faith|belief|creed|church|denomination|politic|party affil|union\b|veteran"
    r"|health|medic|disab|disease|diagnos|illness|disorder|impair|handicap|hiv\b|sti\b|std\b|mental|pregnan|allerg"
    r"|blood|bmi\b|drug|addict|genetic|biometric|neurodiver|sexual|orientation|lgbt|transgender|trans\b"
    r"|crimin|convict|felon|arrest"
)
_SENSITIVE_ENDING = re.compile(r"民族|种族|宗教|信仰|健康|疾病|病史|残疾|政治|党派|取向|国籍|犯罪")
_IDENTIFIER_NAME = re.compile(
    r"e ?mail|mail\b|phone|telephone|tel\b|mobile|cell ?phone|fax\b|address|street|zip|post ?code|postal|ssn\b"
    r"|social security|passport|licen[cs]e n|national id|tax id|id (card|n)|iban\b|credit card|card n|account n|ip\b"
    r"|(first|last|full|sur|given|family|middle|user|nick|real|display|screen) ?name|login|handle\b|password"
    r"|token|uuid|guid\b|url\b|website|photo\b|avatar|wechat|whatsapp|qq\b|birth ?da|date of birth|dob\b"
    r"|latitude|longitude|lat\b|lon\b|lng\b"
)
_IDENTIFIER_ENDING = re.compile(r"邮箱|邮件|电话|手机|地址|身份证|护照|姓名|微信|生日")
_GENDER_NAME = re.compile(r"gender|sex\b|pronoun|.*性别")
_SEEKING_NAME = re.compile(r"seek|sought|looking|interested|prefer|pref\b|want|partner|attracted|into\b|择偶")
_SENSITIVE_VALUE = re.compile(
    r"\b(christian|catholic|protestant|muslim|islam|jewish|judaism|hindu|buddhis|sikh|atheis|agnostic"
    r"|caucasian|hispanic|latin[oax]\b|african.american|asian$|black$|white$"
    r"|heterosexual|homosexual|bisexual|gay$|lesbian|straight$|diabet|asthma|cancer$|depressi|hiv\b"
    r"|democrat|republican|liberal$|conservative$)"
)
_IDENTIFIER_VALUE = re.compile(r"\S+@\S+\.\w+|https?://\S+|(?=(?:\D*\d){9})\+?[\d ()-]+|(\d{1,3}\.){3}\d{1,3}")
_FEW_CELLS = 30  # with fewer, a column is not taken for unique to each person. Convention
_LOOKED_AT = 2000  # distinct cells. Bound


def why_off(name: str, cells: Sequence[str], filled: int) -> str:
    """`SENSITIVE`, `IDENTIFIER` or "", from a column's name, its distinct cells and how many people filled it in."""
    words = words_of(name)
    sample = cells[:: len(cells) // _LOOKED_AT + 1]
    values = {value for cell in sample for value in values_of(cell)}
    parts = {part for cell in sample for part in values_of(with_bars(cell))}
    if _starts_a_word(_SENSITIVE_NAME, words) or _SENSITIVE_ENDING.search(words) or _tell_too_much(name, parts):
        return SENSITIVE
    is_named_so = _starts_a_word(_IDENTIFIER_NAME, words) or _IDENTIFIER_ENDING.search(words)
    looks_so = 2 * sum(bool(_IDENTIFIER_VALUE.fullmatch(value)) for value in values) > len(values)
    is_measure = not re.search(r"\b(id|no|number)$", words) and any(number_in(cell) >= 0 for cell in sample)
    is_unique = filled >= _FEW_CELLS and min(len(cells) / filled, len(values) / len(sample)) > 0.9 and not is_measure
    return IDENTIFIER if is_named_so or looks_so or is_unique else ""


def is_gender(name: str, labels: Iterable[str]) -> bool:
    """Whether an attribute tells someone's gender. Named in a match, that tells whom the two people seek."""
    genders = {GENDERS[value] for label in labels for value in values_of(label) if value in GENDERS}
    return len(genders) > 1 or _starts_a_word(_GENDER_NAME, words_of(name))


def is_sought(name: str) -> bool:
    """Whether a column's name says that it holds what a person looks for in others."""
    return _starts_a_word(_SEEKING_NAME, words_of(name))


def words_of(name: str) -> str:
    return re.sub(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])", " ", name).casefold().strip()


def _starts_a_word(pattern: re.Pattern[str], words: str) -> bool:
    return any(pattern.match(words, word.start()) for word in re.finditer(r"\w+", words))


def _tell_too_much(name: str, values: set[str]) -> bool:
    """A sought gender gives away sexual orientation, and a column of faiths is one whatever its name."""
    if is_sought(name) and not values.isdisjoint(GENDERS):
        return True
    return sum(bool(_SENSITIVE_VALUE.search(value)) for value in values) >= max(2, 0.3 * len(values))
