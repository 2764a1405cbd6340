import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.methods.base import CannotFit
from scoring.methods.community import Community
from scoring.methods.matches import TASK
from scoring.methods.matches.conditions import Judge, conditions_of
from scoring.methods.matches.eligibility import Eligibility, pairs_in
from scoring.methods.matches.params import MatchParams
from tests.matches.worlds import AGES, SEEKS, contacts, fit, lists_of, mentoring, people, planted

every_method = pytest.mark.parametrize("method", TASK.methods)


@every_method
def test_nobody_is_shown_themselves_the_blocked_the_inactive_or_someone_they_are_in_touch_with(method):
    tables = {
        "users": people(me={}, stranger={}, gone={"active": False}),
        "contacts": contacts(("me", "written"), ("declined", "me", "negative"), ("stranger", "gone", "positive")),
        "blocks": pd.DataFrame({"user": ["me", "blocker"], "other": ["blocked", "me"]}),
    }
    assert lists_of(method, tables)["me"] == ["stranger"]


@every_method
def test_wishes_bind_in_both_directions(method):
    users = people(
        ann={"gender": "F", "age": 30, "seeks": "men", "ages": "28-40"},
        fits={"gender": "male", "age": 35, "seeks": "Women", "ages": ""},
        open={"gender": "male", "age": 28, "seeks": "any", "ages": "25+"},
        too_young={"gender": "male", "age": 22},
        age_unknown={"gender": "male"},
        wants_younger={"gender": "male", "age": 35, "ages": "20-29"},
        wants_men={"gender": "male", "age": 35, "seeks": "male"},
    )
    tables = {"users": users, "contacts": contacts(("too_young", "wants_men", "positive"))}
    assert sorted(lists_of(method, tables, wishes=[SEEKS, AGES])["ann"]) == ["fits", "open"]


@every_method
def test_the_filter_comes_before_the_cut(method):
    tables = planted(120, 1500)
    tables["users"]["town"] = [f"town {n % 10}" for n in range(120)]
    in_touch = {frozenset(pair) for pair in tables["contacts"][["sender", "recipient"]].to_numpy()}
    for key, shown in lists_of(method, tables, top=12, agree=["town"]).items():
        neighbours = {f"{n:04}" for n in range(int(key) % 10, 120, 10)} - {key}
        assert set(shown) == {other for other in neighbours if frozenset((key, other)) not in in_touch}


@every_method
def test_a_split_that_the_contacts_plainly_show_is_respected(method):
    for key, shown in lists_of(method, mentoring()).items():
        assert shown
        assert all((key < "20") != (other < "20") for other in shown)


def test_groups_that_do_mix_are_not_kept_apart():
    assert fit("acceptance", mentoring(strays=5)).market.splits == {}
    assert fit("acceptance", planted()).market.splits == {}


def test_a_sensitive_attribute_parts_nobody_until_it_is_switched_on():
    tables = mentoring()
    tables["users"] = tables["users"].rename(columns={"role": "religion"})
    assert fit("acceptance", tables, attributes={"religion": False}).market.splits == {}
    assert list(fit("acceptance", tables, attributes={"religion": True}).market.splits) == ["religion"]


def test_a_split_can_be_switched_off():
    assert "01" in lists_of("acceptance", mentoring(), top=60, respect_splits=False)["00"]


def test_a_condition_on_an_attribute_that_nobody_has_is_refused_by_name():
    with pytest.raises(CannotFit, match="“town”"):
        fit("acceptance", mentoring(), agree=["town"])


def test_the_run_counts_the_wishes_that_nobody_can_meet():
    users = people(a={"age": 30, "ages": "thirtyish", "gender": "f", "seeks": "wmen"}, b={"age": 30, "gender": "m"})
    notes = fit("acceptance", {"users": users}, wishes=[SEEKS, AGES]).report()["notes"]
    assert notes == [
        "Profiles whose wish fits nobody, for wish 1 of the match settings: 1.",
        "Profiles whose wish fits nobody, for wish 2 of the match settings: 1.",
    ]


PROFILE = st.fixed_dictionaries(
    {
        "gender": st.sampled_from(["", "f", "Male", "x"]),
        "seeks": st.sampled_from(["", "any", "women", "m|x"]),
        "age": st.sampled_from(["", "20", "30.0", "old"]),
        "ages": st.sampled_from(["", "18-25", "25+", "30", "soon"]),
        "speaks": st.sampled_from(["", "en", "zh", "en|zh", "fr"]),
        "role": st.sampled_from(["", "a", "b", "a|b", "c"]),
    }
)
PARAMS = st.builds(
    MatchParams,
    agree=st.lists(st.sampled_from(["speaks", "age"]), unique=True),
    differ=st.lists(st.sampled_from(["role", "gender"]), unique=True, max_size=1),
    wishes=st.lists(
        st.sampled_from([SEEKS, AGES, AGES | {"test": "at_least"}, AGES | {"test": "at_most"}]), max_size=2
    ),
)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(profiles=st.lists(PROFILE, min_size=2, max_size=10), params=PARAMS)
def test_filtering_everyone_at_once_equals_judging_each_pair(profiles, params):
    data = Community.from_tables(users=pd.DataFrame(profiles).assign(id=range(len(profiles))))
    conditions, everyone = conditions_of(params, {"role": {"a": ["a", "c"], "c": ["a"]}}), np.arange(len(profiles))
    eligibility = Eligibility.of(data, conditions)
    found = pairs_in(everyone, eligibility.first_eligible(everyone, eligibility.queues(everyone), len(profiles)))
    expected = [
        (a, b)
        for a in everyone
        for b in everyone
        if a != b and Judge(conditions).are_eligible(profiles[a], profiles[b])
    ]
    assert list(zip(*found, strict=True)) == expected
