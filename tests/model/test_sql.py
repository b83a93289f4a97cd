"""DuckDB reads names and constants back as they were."""

import math
import random
import struct
from datetime import date, datetime, time
from decimal import Decimal

import pytest

from explanet.model.sql import identifier, literal
from explanet.model.table import new_database


@pytest.fixture(scope="module")
def database():
    with new_database() as connection:
        yield connection


@pytest.mark.parametrize("name", ["order", 'a b"c', "größe", "a\nb", "x'); --"])
def test_names(database, name):
    assert database.sql(f"SELECT 1 AS {identifier(name)}").columns == [name]


@pytest.mark.parametrize(
    "value",
    [
        True, -(2**63), Decimal("-0.0000001"), Decimal("1E+3"),
        "", "O'Hare", "x'); DROP TABLE t; --", "back\\", "a\nb", "\0'\0",
        date(1, 1, 1), datetime(1969, 7, 20, 20, 17, 1, 5), time(23, 59, 59, 999),
    ],
    ids=repr,
)  # fmt: skip
def test_constants(database, value):
    assert database.execute(f"SELECT {literal(value)}").fetchone() == (value,)


def test_doubles_lose_no_bit(database):
    draw = random.Random(0)
    values = [math.inf, -math.inf, 5e-324, 1e22, 2.0**53 + 2]
    values += [round(draw.uniform(-1000, 1000), draw.randrange(18)) for _ in range(300)]
    values += [struct.unpack("d", draw.randbytes(8))[0] for _ in range(100)]
    casts = ", ".join(f"CAST({literal(value)} AS DOUBLE)" for value in values)
    assert list(database.execute(f"SELECT {casts}").fetchone()) == values


def test_an_instant_does_not_depend_on_the_time_zone():
    moment = datetime.fromisoformat("2024-01-05 12:00+02:00")
    with new_database() as database:
        database.execute("SET TimeZone = 'Asia/Tokyo'")
        seconds = database.execute(f"SELECT epoch({literal(moment)})").fetchone()
    assert seconds == (moment.timestamp(),)
