"""Looking rows up by their keys."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from socialrec.datasets import row_sql
from socialrec.datasets.models import Event


@pytest.mark.skipif(connection.vendor != "postgresql", reason="Only PostgreSQL plans by a column's common values.")
def test_a_dataset_newer_than_the_statistics_is_searched_by_its_key(make_dataset):
    def add_events(dataset, count):
        Event.objects.bulk_create(
            Event(dataset=dataset, key=f"e{n}", user=f"u{n % 50}", item="tea", type="view") for n in range(count)
        )

    earlier, later = make_dataset("earlier"), make_dataset("later")
    with connection.cursor() as cursor:
        add_events(earlier, 12)
        cursor.execute("ANALYZE datasets_event")
        add_events(later, 5000)
        with CaptureQueriesContext(connection) as queries:
            assert list(row_sql.find(Event, later, ["key"], [("e7",)])) == [("e7",)]
        cursor.execute(f"EXPLAIN {queries[0]['sql']}")
        assert "datasets_event_key" in str(cursor.fetchall())
