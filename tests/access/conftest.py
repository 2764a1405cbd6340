import pytest

from tests.access.addresses import ODD_IDS, addresses


@pytest.fixture
def site(make_dataset, generated_tables, score):
    """The addresses of a scored town, in which the busiest people and items have odd ids."""
    ratings = generated_tables["ratings"]
    people, items = (list(ratings[column].value_counts().index) for column in ("user", "item"))
    odd = dict(zip(people[1:], ODD_IDS, strict=False)) | dict(zip(items[1:], ODD_IDS, strict=False))
    dataset = make_dataset(**{kind: table.replace(odd) for kind, table in generated_tables.items()})
    score(dataset)
    return addresses(dataset, person=people[0], item=items[0], task="items")
