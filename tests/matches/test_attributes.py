import math

import pandas as pd
import pytest

from scoring.methods.matches.attributes import Attributes, reasons_off
from scoring.methods.matches.cells import number_in, range_in, values_of
from scoring.methods.matches.params import MatchParams


def read(params=None, **columns):
    return Attributes.read(pd.DataFrame(columns, dtype="str"), MatchParams(**params or {}))


def reason_off(name, cells=("a", "b")):
    return reasons_off(pd.DataFrame({name: cells}, dtype="str"))[name]


def test_values_are_the_same_however_they_are_typed():
    assert values_of(" Rock  Climbing;ＪＡＺＺ|jazz||N/A|3.0") == ("3", "jazz", "rock climbing")


@pytest.mark.parametrize(("cell", "number"), [(" 25 ", 25), ("1,75", 1.75), ("50,000", 50_000), ("-2.5", -2.5)])
def test_numbers_are_read_as_people_write_them(cell, number):
    assert number_in(cell) == number


@pytest.mark.parametrize(
    ("cell", "bounds"),
    [("25-35", (25, 35)), ("35 to 25", (25, 35)), ("25 – 35", (25, 35)), ("25+", (25, math.inf)), ("30", (30, 30))],
)
def test_ranges_are_read_as_people_write_them(cell, bounds):
    assert range_in(cell) == bounds


def test_numbers_are_cut_at_the_tertiles_and_a_stray_word_is_missing():
    attributes = read(age=[*map(str, range(21, 39)), "young", ""])
    assert attributes.columns[0].labels == ["21 to 26", "27 to 32", "33 to 38"]
    assert attributes.held.sum(axis=0).tolist() == [6, 6, 6]


def test_a_number_on_which_most_agree_still_has_two_values():
    assert read(stars=["1", "2", "3", *["5"] * 20]).columns[0].labels == ["1 to 3", "5"]


@pytest.mark.parametrize(
    "name", ["race", "Ethnicity", "religion", "healthStatus", "sexual_orientation", "Political views", "宗教信仰"]
)
def test_sensitive_attributes_are_known_by_name(name):
    assert reason_off(name) == "sensitive"


@pytest.mark.parametrize("name", ["email", "E-Mail", "phone_number", "home address", "LastName", "ssn", "手机号"])
def test_identifiers_are_known_by_name(name):
    assert reason_off(name) == "identifier"


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("background", ["Catholic", "Muslim", "none"], "sensitive"),
        ("seeking", ["men", "women"], "sensitive"),
        ("seeking", ["men, women", "women, men"], "sensitive"),
        ("contact", ["a@example.org", "b@example.org"], "identifier"),
        ("contact", ["+1 (555) 010-0100", "555-010-0101"], "identifier"),
        ("badge", [f"x{n}" for n in range(40)], "identifier"),
        ("member_id", [str(n) for n in range(40)], "identifier"),
        ("salary", [str(30_000 + n) for n in range(40)], ""),
        ("team_id", ["1", "2"] * 20, ""),
    ],
)
def test_attributes_are_also_judged_by_their_values(name, cells, reason):
    assert reason_off(name, cells) == reason


@pytest.mark.parametrize(
    "name", ["gender", "sex", "age", "city", "career", "embrace_change", "company_name", "hotel", "imprace"]
)
def test_ordinary_attributes_are_on(name):
    assert reason_off(name) == ""


def test_a_manager_switches_attributes_on_and_off():
    columns = {"age": ["20", "30"], "religion": ["x", "y"], "city": ["p", "q"]}
    assert [column.name for column in read(**columns).columns] == ["age", "city"]
    chosen = read({"attributes": {"religion": True, "age": False}}, **columns)
    assert [column.name for column in chosen.columns] == ["city", "religion"]
