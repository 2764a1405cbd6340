import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.methods.categories import Categories
from scoring.methods.multivalued import commas_separate, split_values


@pytest.mark.parametrize(
    "columns",
    [
        {"speaks": ["English, Spanish", "Spanish", "English, French", "French"]},
        {"speaks": ["English, Spanish", "english"]},
        {"speaks": ["English,Spanish", "Spanish,German"]},
        {"语言": ["中文，英文", "英文"]},
        {"wants": ["SQL, pottery", "chess, rowing", "Latin, yoga"], "offers": ["sql"]},
        {"city": ["York", "Hull", "Bath"], "wanted": ["York, Hull", "Hull, Bath"]},
    ],
)
def test_commas_separate_the_items_of_lists(columns):
    assert commas_separate(columns)


@pytest.mark.parametrize(
    "columns",
    [
        {"from": ["Paris, France"]},
        {"from": ["Paris, France", "Paris, Texas"]},
        {"from": ["Paris, France", "Lyon, France", "Singapore", "New York, New York"]},
        {"home_city": ["Paris, France", "Lyon, France", "Paris, Texas", "Paris"]},
        {"Location": ["Paris, France", "Lyon, France", "France"]},
        {"category": ["Shops|Books, Mags, Music", "Books", "Beer, Wine & Spirits"]},
    ],
)
def test_commas_within_names_do_not(columns):
    assert not commas_separate(columns)


def test_a_number_and_a_bracket_keep_their_commas_in_a_list():
    assert split_values("Data (SQL, R), over 50,000,; chess", commas=True) == ["Data (SQL, R)", "over 50,000", "chess"]


def test_categories_follow_the_same_rule():
    assert Categories.of(pd.Series(["Drama, Comedy", "", "Comedy"])).mask("Comedy").tolist() == [True, False, True]
    assert Categories.of(pd.Series(["Paris, France", "Lyon, France"])).names == ["Lyon, France", "Paris, France"]
    assert Categories.of(pd.Series([], dtype="str")).names == []


@given(st.lists(st.text("ab ,|;(1)", max_size=8), max_size=6))
def test_a_cell_that_is_read_later_has_the_categories_that_were_stored(cells):
    stored = Categories.of(pd.Series(cells, dtype="str"))
    for item, cell in enumerate(cells):
        assert set(split_values(cell, stored.commas)) == {name for name in stored.names if stored.mask(name)[item]}


def test_a_town_written_without_its_country_does_not_make_lists_of_the_others():
    assert not commas_separate({"from": ["Paris, France", "Lyon, France", "Paris", "Lyon", "Rome, Italy"]})
    assert commas_separate({"speaks": ["English, Spanish", "French, Spanish", "English", "Spanish"]})
