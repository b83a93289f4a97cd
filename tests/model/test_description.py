"""A description's SQL, prose and key."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest

from explanet.model.description import Condition, Description, Expression, Field

X, NAN_X, WEEKDAY = Field("x"), Field("x", has_nan=True), Field("d", "weekday")


@pytest.mark.parametrize(
    ("field", "operator", "operands", "prose", "sql"),
    [
        (X, "=", (True,), "x = true", '"x" = TRUE'),
        (X, "<=", (Decimal("1.50"),), "x <= 1.50", '"x" <= 1.50'),
        (X, "BETWEEN", (6, 7), "x between 6 and 7", '"x" BETWEEN 6 AND 7'),
        (X, ">= AND <", (0.5, 2.0), "0.5 <= x < 2", '"x" >= 0.5 AND "x" < 2'),
        (X, "NOT IN", ("a", "b"), "x not in ('a', 'b')", "\"x\" NOT IN ('a', 'b')"),
        (X, "IS NULL", (), "x is missing", '"x" IS NULL'),
        (X, "<", (date(2024, 1, 5),), "x < '2024-01-05'", "\"x\" < DATE '2024-01-05'"),
        (
            X,
            "<",
            (datetime(2024, 1, 5),),
            "x < '2024-01-05'",
            "\"x\" < TIMESTAMP '2024-01-05 00:00:00'",
        ),
        (X, "<", (time(9, 30),), "x < '09:30:00'", "\"x\" < TIME '09:30:00'"),
        (NAN_X, "<", (5.0,), "x < 5", '"x" < 5'),
        (NAN_X, ">", (5.0,), "x > 5", '"x" > 5 AND "x" != \'NaN\''),
        (NAN_X, "IS NULL", (), "x is missing", '("x" IS NULL OR "x" = \'NaN\')'),
        (WEEKDAY, "=", (7,), "dayname(d) = 'Sunday'", 'EXTRACT(isodow FROM "d") = 7'),
        (WEEKDAY, "<=", (5,), "isodow(d) <= 5", 'EXTRACT(isodow FROM "d") <= 5'),
    ],
)
def test_prose_and_sql(field, operator, operands, prose, sql):
    condition = Condition(field, operator, operands)
    assert (condition.prose, condition.sql) == (prose, sql)


@pytest.mark.parametrize(
    ("name", "prose"),
    [("order", "order"), ("größe", "größe"), ("And", '"And"'), ("2nd", '"2nd"'), ('a"', '"a"""')],
)
def test_prose_quotes_only_the_names_that_need_it(name, prose):
    assert str(Field(name)) == prose


def test_order_and_repeats_do_not_matter():
    plain, either = Condition(X, ">", (1,)), Expression('("a" OR "b")', ("a", "b"))
    description = Description([plain, either, plain])
    assert description == Description([either, plain])
    assert description.sql == '("a" OR "b") AND "x" > 1'
    assert description.columns == {"a", "b", "x"}


def test_no_conditions_mean_every_row():
    assert (Description().sql, str(Description())) == ("TRUE", "all rows")


def test_the_key_follows_the_meaning():
    def key(field, value):
        return Description([Condition(field, ">", (value,))]).key

    assert key(X, 5) == key(X, 5.0) == key(NAN_X, 5.0) != key(X, 6)
    moment = datetime.fromisoformat("2024-01-05 12:00+02:00")
    assert key(X, moment) == key(X, moment.astimezone(UTC))
