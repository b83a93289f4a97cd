"""Finding a table's columns by name."""

import pytest
from duckdb.sqltypes import DOUBLE

from explanet.model.errors import ColumnError
from explanet.model.table import Table, new_database


@pytest.fixture
def table():
    with new_database() as database:
        yield Table(database, "orders", {"Price": DOUBLE, "returned": DOUBLE})


def test_case_does_not_matter(table):
    assert table.column("PRICE") == "Price"


@pytest.mark.parametrize(
    ("name", "advice"),
    [("retuned", 'Did you mean "returned"?'), ("zzz", 'Choose from "Price", "returned".')],
)
def test_an_unknown_name_gets_advice(table, name, advice):
    with pytest.raises(ColumnError) as error:
        table.column(name)
    assert str(error.value) == f'orders has no column "{name}". {advice}'
