"""Frames and the ORM agree on every value, on either database."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from socialrec.datasets import bulk
from socialrec.datasets.models import Dataset, Person, Rating
from tests.data.samples import utc

TEXT = st.text("a\"'\\,{}%?\n\t NUL张😀", max_size=8) | st.sampled_from(["NULL", "\\N", "\\."])


def test_values_survive_insert_update_and_read(db):
    @settings(max_examples=25)
    @given(
        names=st.lists(TEXT, min_size=1, max_size=4), fans=st.none() | st.integers(0, 2**31 - 1), time=st.datetimes()
    )
    def check(names, fans, time):
        dataset = Dataset.objects.create(name=f"d{Dataset.objects.count()}")
        people = Person.objects.of(dataset).order_by("key")
        frame = pd.DataFrame({"key": list("abcd")[: len(names)], "name": names, "profile": [{n: n} for n in names]})
        bulk.insert_frame(Person, frame, dataset=dataset, active=False)
        assert list(people.values_list("name", "profile", "active")) == [(name, {name: name}, False) for name in names]
        joined = np.array([time] * len(names), "datetime64[us]")
        bulk.update_frame(Person, bulk.read_frame(people, ["id"]).assign(name=names[::-1], fans=fans, joined=joined))
        assert people.filter(joined=utc(*time.timetuple()[:6], time.microsecond), fans=fans).count() == len(names)
        read = bulk.read_frame(people, ["name", "joined", "profile"])
        assert read["name"].tolist() == names[::-1]
        assert read["profile"].tolist() == frame["profile"].tolist()
        assert (read["joined"] == joined).all()

    check()


def test_floats_are_read_back_exactly(make_dataset):
    values = np.random.default_rng(0).normal(size=300) * 10.0 ** np.arange(-290, 10)
    dataset = make_dataset(ratings={"user": "a", "item": range(300), "rating": values})
    assert sorted(bulk.read_frame(Rating.objects.of(dataset), ["rating"])["rating"]) == sorted(values)


def test_an_empty_frame_is_typed_too(db):
    frame = bulk.read_frame(Rating.objects.none(), ["user", "rating", "time", "user__key"])
    assert frame.dtypes.astype(str).tolist() == ["int32", "float64", "datetime64[us]", "str"]


@pytest.mark.parametrize("between", [2, 100])
def test_a_whole_table_holds_no_row_of_another_dataset_and_none_unpublished(make_dataset, add_rows, between):
    dataset = make_dataset(users={"id": ["first"]})
    make_dataset("other", users={"id": range(between)})
    Person.objects.create(dataset=dataset, key="staged", revision=99)
    add_rows(dataset, users={"id": ["last"]})
    assert sorted(bulk.read_frame(bulk.whole_table(Person, dataset), ["key"])["key"]) == ["first", "last"]
