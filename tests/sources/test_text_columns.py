from datetime import UTC, date, datetime, time

import pytest


def column(*texts):
    return "key;x\n" + "".join(f"k;{text}\n" for text in texts)


@pytest.mark.parametrize(
    ("texts", "sql_type", "values"),
    [
        (["1", "NA", "NULL", " ", "+2"], "BIGINT", [1, None, None, None, 2]),
        (["1.234", "2.5", "1e-3"], "DOUBLE", [1.234, 2.5, 0.001]),
        (["1", str(2**63 + 1)], "HUGEINT", [1, 2**63 + 1]),
        (["DE", "NA", ""], "VARCHAR", ["DE", "NA", None]),
        (["120", "020"], "VARCHAR", ["120", "020"]),
        (["F", "F"], "VARCHAR", ["F", "F"]),
        (["Yes", "No"], "VARCHAR", ["Yes", "No"]),
        (["1.2.10", "1.3.11"], "VARCHAR", ["1.2.10", "1.3.11"]),
        (["TRUE", "false", "NA"], "BOOLEAN", [True, False, None]),
        (["2024-02-01", "NA"], "DATE", [date(2024, 2, 1), None]),
        (["01/02/2024", "13/02/2024"], "DATE", [date(2024, 2, 1), date(2024, 2, 13)]),
        (["1/2/2024", "1/13/2024"], "DATE", [date(2024, 1, 2), date(2024, 1, 13)]),
        (["5 Jan 2024"], "DATE", [date(2024, 1, 5)]),
        (["31.01.2024 3:04 PM"], "TIMESTAMP", [datetime(2024, 1, 31, 15, 4)]),
        (
            ["2024-01-05T10:00:00+02:00"],
            "TIMESTAMP WITH TIME ZONE",
            [datetime(2024, 1, 5, 8, tzinfo=UTC)],
        ),
        (["09:30"], "TIME", [time(9, 30)]),
    ],
)
def test_plain_columns(read, texts, sql_type, values):
    opened = read(column(*texts))
    assert (opened.types["x"], opened.columns["x"], opened.notes) == (sql_type, values, "")


@pytest.mark.parametrize(
    ("texts", "values", "note"),
    [
        (["1.234,5", "1.000"], [1234.5, 1000], "decimal comma"),
        (["1,234.5", "1,000"], [1234.5, 1000], "thousands"),
        (["$1.50", "-$2", "($3.00)"], [1.5, -2, -3], "$ sign"),
        (["(14)", "15-", *map(str, range(20))], [-14, -15, *range(20)], "read as -1"),
        (["1", "2", "2-"], ["1", "2", "2-"], '"2-"'),
        (["1", "?", "3"], [1, None, 3], '"?" read as missing'),
        (["1", "2", "many"], ["1", "2", "many"], '"many"'),
        (["2024-02-01", "2024-02-30"], ["2024-02-01", "2024-02-30"], '"2024-02-30"'),
        (["9" * 40], ["9" * 40], "kept as text"),
    ],
)
def test_decisions_are_noted(read, texts, values, note):
    opened = read(column(*texts))
    assert opened.columns["x"] == values
    assert note in opened.notes


@pytest.mark.parametrize(
    ("text", "flag", "options", "value"),
    [
        ("1.234", "--decimal", {"decimal": "."}, 1.234),
        ("1.234", "--decimal", {"decimal": ","}, 1234),
        ("1,234", "--decimal", {"thousands": ","}, 1234),
        ("01/02/2024", "--date-format", {"date_format": "%m/%d/%Y"}, date(2024, 1, 2)),
        ("01/02/26", "--date-format", {"date_format": "%d/%m/%y"}, date(2026, 2, 1)),
    ],
)
def test_ambiguity_is_refused_until_settled(read, refusal, text, flag, options, value):
    assert flag in refusal(column(text))
    assert read(column(text), **options).columns["x"] == [value]


def test_another_column_settles_the_decimal_mark(read):
    assert read("a;b\n1.234;0,5\n").columns == {"a": [1234], "b": [0.5]}


def test_a_late_fraction(read):
    assert read(column(*["1"] * 50_000, "1.6")).columns["x"][-1] == 1.6


def test_null_values_apply_to_text(read):
    assert read(column("a", "?"), null_values=("?",)).columns["x"] == ["a", None]


@pytest.mark.parametrize(
    "options",
    [{"date_format": "%Q"}, {"date_format": "%d/%m/%Y"}, {"decimal": "x"}, {"delimiter": "ab"}],
)
def test_options_that_cannot_work(refusal, options):
    assert next(iter(options)).replace("_", "-") in refusal(column("a"), **options)
