"""A column of text into the values of its model field, with the cause for each cell that will not do."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from socialrec.datasets import limits
from socialrec.datasets.importing.batches import Origin
from socialrec.datasets.importing.numbers import parse_numbers
from socialrec.datasets.importing.times import parse_times
from socialrec.datasets.importing.words import AGAINST, FOR, MISSING, NO, YES
from socialrec.datasets.models import ID_LENGTH

Checks = list[tuple[pd.Series, str]]  # which cells fail, and why; {} stands for the cell

SYNONYMS = {"positive": [*YES, "accepted"], "negative": [*NO, "-1", "declined", "rejected"], "": ["pending"]}
NUMBER_FOR_NO = {"rating": "0", "weight": "-1"}  # in the columns that may hold a verdict in words
LARGEST_WHOLE = 2**31 - 1
LARGEST_NUMBER = 1e15  # so that sums of squares stay finite in the methods


def parse_column(text: pd.Series, field: models.Field, origin: Origin) -> tuple[pd.Series, Checks]:
    """An empty cell gives the field's default."""
    if field.is_relation or (isinstance(field, models.CharField) and not field.choices):
        return parse_text(text.str.strip(), field.max_length or ID_LENGTH)
    if isinstance(field, models.TextField):
        stripped = text.str.strip()
        return parse_text(text.where(stripped != "", "") if field.name == "text" else stripped)
    if isinstance(field, models.DateTimeField):
        text = _plain(text)
        times = parse_times(text, origin)
        unread = times.isna() & (text != "")
        if unread.any():
            unread &= ~text.str.lower().isin(MISSING)
        return times, [(unread, "{} is not a date or time. Write it like 2024-12-31 23:59.")]
    # Other columns repeat a few values many times, so each spelling is read once.
    codes, _ = text.factorize()
    distinct = _plain(text[~pd.Index(codes).duplicated()])
    if field.name in NUMBER_FOR_NO:
        distinct = _verdicts_as_numbers(distinct, NUMBER_FOR_NO[field.name])
    values, checks = _parse_spellings(distinct.mask(distinct.str.lower().isin(MISSING), ""), field, origin)
    return values.take(codes).set_axis(text.index), [
        (failing.take(codes).set_axis(text.index), cause) for failing, cause in checks if failing.any()
    ]


def parse_text(text: pd.Series, longest: int = limits.FIELD_CHARACTERS) -> tuple[pd.Series, Checks]:
    checks = [(text.str.len() > longest, f"{{}} is longer than the limit of {longest:,} characters.")]
    if text.str.contains("[\x00\r]").any():
        checks.append((text.str.contains("\x00", regex=False), "{} holds a NUL character, which cannot be stored."))
        text = text.str.replace("\r\n?", "\n", regex=True)
    return text, checks


def _plain(text: pd.Series) -> pd.Series:
    """With ordinary digits and spaces in place of full-width and non-breaking ones."""
    return (text if text.str.isascii().all() else text.str.normalize("NFKC")).str.strip()


def _verdicts_as_numbers(text: pd.Series, no: str) -> pd.Series:
    """A like is 1. Among stars that would be the worst of ratings, so there a word stays a bad cell."""
    words = text.str.lower()
    is_for = words.isin([*FOR, *YES]) & ~words.str.fullmatch(r"\+?1(\.0)?")
    is_against = words.isin([*AGAINST, *NO]) & ~words.str.fullmatch(r"0(\.0)?")
    if (words == "+").any():  # otherwise a dash is an empty cell
        is_against |= words == "-"
    numbers = words[words.str.match(r"[+-]?\d")]
    if not numbers.str.fullmatch(rf"(\+?1|{no})(\.0)?").all():
        return text
    return text.mask(is_for, "1").mask(is_against, no)


def _parse_spellings(text: pd.Series, field: models.Field, origin: Origin) -> tuple[pd.Series, Checks]:
    given = text != ""
    checks: Checks = [] if field.blank or field.has_default() else [(~given, "A value is required.")]
    if isinstance(field, models.BooleanField):
        flags = text.str.lower().map(dict.fromkeys(YES, True) | dict.fromkeys(NO, False) | {"": field.get_default()})
        return flags.astype(bool), [(flags.isna(), "{} is neither yes nor no.")]
    if isinstance(field, models.CharField):
        names = [str(name) for name, _ in field.flatchoices]
        spellings = {word: name for name in [*names, ""] for word in [name, *SYNONYMS.get(name, [])]}
        chosen = text.str.lower().map(spellings if field.blank else spellings | {"pending": None}).astype("str")
        return chosen, [*checks, (chosen.isna(), f"{{}} is not one of {', '.join(names)}.")]
    whole = isinstance(field, models.IntegerField)
    numbers = parse_numbers(text, origin, whole)
    checks += [(given & numbers.isna(), "{} is not a number."), *_range_checks(numbers, field, whole)]
    return numbers.fillna(field.get_default()) if field.has_default() else numbers, checks


def _range_checks(numbers: pd.Series, field: models.Field, whole: bool) -> Iterator[tuple[pd.Series, str]]:
    def bounds(kind: type) -> list[Any]:
        return [validator.limit_value for validator in field.validators if isinstance(validator, kind)]  # type: ignore[attr-defined]

    largest = LARGEST_WHOLE if whole else LARGEST_NUMBER
    low, high = max([-largest, *bounds(MinValueValidator)]), min([largest, *bounds(MaxValueValidator)])
    yield numbers < low, f"{{}} is below {low:,.0f}."
    yield numbers > high, f"{{}} is above {high:,.0f}."
    if whole:
        yield np.floor(numbers) < numbers, "{} is not a whole number."
