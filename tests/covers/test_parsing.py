"""Parsing agrees with the descriptions it reads back, with plain Python and with DuckDB."""

import math
import operator
import random
import time as clock
from datetime import UTC, date, datetime, time
from decimal import Decimal
from uuid import UUID
from zoneinfo import ZoneInfo

import duckdb
import pytest

from explanet.covers.parsing import MAX_LENGTH, MAX_NESTING, parse_description, parse_descriptions
from explanet.model.description import Condition, Description, Expression, Field
from explanet.model.errors import ColumnError, LimitError, PredicateError
from explanet.model.sql import identifier
from explanet.model.table import Table, new_database

ZONE = "America/New_York"
TEXTS = ["a", "", "O'Hare", "x'); DROP TABLE t; --", "back\\", "a\nb", "this and that", "\0", '"']
MOMENTS = [datetime(2024, 1, 6), datetime(2024, 3, 10, 6, 30), datetime(1969, 7, 20, 20, 17, 1, 5)]
COLUMNS = {
    "i": ("BIGINT", [-3, 0, 1, 5, 20, 2**53, 2**53 + 1]),
    "x": ("DOUBLE", [-math.inf, -1.5, 1e-300, 0.1 + 0.2, 5.0, 20.0, 1e22, math.inf, math.nan]),
    "price": ("DOUBLE", [0.1, 5.0, 1 / 3, 80.0]),
    "f": ("FLOAT", [-2.5, 0.10000000149011612, 16777216.0, 9.999999747378752e-06, math.nan]),
    "größe": ("DECIMAL(20, 3)", [Decimal("-1.250"), Decimal("0.001"), Decimal("5.000")]),
    "g": ("VARCHAR", ["a", "b", "B"]),
    'a b"c': ("VARCHAR", TEXTS),
    "order": ("ENUM('low', 'high', 'O''Hare')", ["low", "high", "O'Hare"]),
    "select": ("UUID", [str(UUID(int=n * 2**125 + 10)) for n in range(3)]),
    "b": ("BOOLEAN", [True, False]),
    "missing": ("BOOLEAN", [True, False]),
    "date": ("DATE", [moment.date() for moment in MOMENTS] + [date(1, 1, 1)]),
    "ts": ("TIMESTAMP", MOMENTS),
    "ns": ("TIMESTAMP_NS", MOMENTS),
    "t": ("TIMESTAMPTZ", [moment.replace(tzinfo=UTC) for moment in MOMENTS]),
    "time": ("TIME", [time(0), time(9, 30), time(23, 59, 59, 999)]),
}
PARTS = {"weekday": lambda v: v.isoweekday(), "month": lambda v: v.month, "hour": lambda v: v.hour}
TESTS = {
    "=": operator.eq, "!=": operator.ne,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
RANGES = ["BETWEEN", "> AND <=", ">= AND <", "> AND <"]

_draw = random.Random(0)
ROWS = [
    {name: _draw.choice([*values, None]) for name, (_, values) in COLUMNS.items()}
    for _ in range(120)
]


def as_table(database):
    source = database.table("source")
    types = dict(zip(source.columns, source.types, strict=True))
    return Table(database, "orders", types, time_zones={"t": ZONE})


@pytest.fixture(scope="module")
def table():
    with new_database() as database:
        columns = ", ".join(f"{identifier(name)} {kind}" for name, (kind, _) in COLUMNS.items())
        database.execute(f"CREATE TABLE source (n INT, {columns})")
        as_text = [
            [n, *(None if v is None else str(v) for v in row.values())]
            for n, row in enumerate(ROWS)
        ]
        database.executemany(f"INSERT INTO source VALUES (?{', ?' * len(COLUMNS)})", as_text)
        database.execute("ALTER TABLE source ADD tags INT[] DEFAULT [1, 2]")
        database.execute("ALTER TABLE source ADD box STRUCT(width INT) DEFAULT {'width': 2}")
        yield as_table(database)


def selected(table, sql):
    rows = table.database.execute(f"SELECT n FROM source WHERE {sql}\n").fetchall()
    return {row for (row,) in rows}


def value_of(field, row):
    value = row[field.column]
    if value is None or value != value:
        return None
    if field.time_zone:
        value = value.astimezone(ZoneInfo(field.time_zone))
    return PARTS[field.part](value) if field.part else value


def holds(condition, row):
    value, test = value_of(condition.field, row), condition.operator
    if value is None or "NULL" in test:
        return test == ("IS NULL" if value is None else "IS NOT NULL")
    if test in ("IN", "NOT IN"):
        return (value in condition.operands) == (test == "IN")
    bounds = zip(
        test.replace("BETWEEN", ">= AND <=").split(" AND "), condition.operands, strict=True
    )
    return all(TESTS[bound](value, operand) for bound, operand in bounds)


def random_condition(draw, column):
    kind, values = COLUMNS[column]
    parts = {"DATE": ["weekday", "month"], "TIME": ["hour"]}.get(kind, [])
    part = draw.choice([None, *(PARTS if kind.startswith("TIMESTAMP") else parts)])
    zone = draw.choice([ZONE, "UTC"]) if part and kind == "TIMESTAMPTZ" else None
    field = Field(column, part, zone, has_nan=any(value != value for value in values))
    operands = sorted({value_of(field, row) for row in ROWS} - {None})
    unordered = ["=", "!=", "IN", "NOT IN", "IS NULL", "IS NOT NULL"]
    test = draw.choice(unordered if column == "order" else [*unordered, *TESTS, *RANGES])
    count = 0 if "NULL" in test else 1 if test in TESTS else 2
    return Condition(field, test, tuple(sorted(draw.choices(operands, k=count))))


def random_descriptions(seed):
    draw = random.Random(seed)
    return [
        Description(random_condition(draw, c) for c in draw.sample(list(COLUMNS), n % 4))
        for n in range(150)
    ]


def assert_round_trip(descriptions, table):
    for texts in ([each.sql for each in descriptions], [str(each) for each in descriptions]):
        parsed = parse_descriptions(texts, table)
        assert [(d.sql, d.key) for d in parsed] == [(d.sql, d.key) for d in descriptions]
        assert parsed == descriptions


def assert_same_rows(text, table):
    description = parse_description(text, table)
    floats = [term.field.column for term in description.terms if isinstance(term, Condition)]
    nan = {n for n, row in enumerate(ROWS) if any(row[c] != row[c] for c in floats)}
    assert selected(table, description.sql) - nan == selected(table, text) - nan, text
    assert_round_trip([description], table)
    return description


@pytest.mark.parametrize("seed", range(3))
def test_sql_and_prose_read_back_unchanged(table, seed):
    assert_round_trip(random_descriptions(seed), table)


@pytest.mark.parametrize("seed", range(3))
def test_duckdb_selects_the_rows_that_python_does(table, seed):
    for description in random_descriptions(seed):
        rows = {n for n, row in enumerate(ROWS) if all(holds(t, row) for t in description.terms)}
        assert selected(table, description.sql) == rows, description.sql


def test_any_keyword_can_name_a_column():
    with new_database() as database:
        keywords = database.execute("SELECT keyword_name FROM duckdb_keywords()").fetchall()
        names = sorted({name for (name,) in keywords} | {"current_date", "e", "missing", "nan"})
        columns = ", ".join(f"DATE '2024-01-06' AS {identifier(name)}" for name in names)
        database.execute(f"CREATE TABLE source AS SELECT {columns}")
        descriptions = [
            Description([condition])
            for name in names
            for condition in (
                Condition(Field(name), "IS NOT NULL"),
                Condition(Field(name, "month"), "NOT IN", (1, 2)),
            )
        ]
        assert_round_trip(descriptions, as_table(database))


@pytest.mark.parametrize(
    ("text", "prose"),
    [
        ("TRUE", "all rows"),
        ("b AND NOT missing", "b = true and missing = false"),
        ("b IS FALSE", "b = false"),
        ("b = 'yes'", "b = true"),
        ("5 < I", "i > 5"),
        ("((g <> 'a'))", "g != 'a'"),
        ("g == $$a and b$$", "g = 'a and b'"),
        ("g = e'a\\' and '", "g = 'a'' and '"),
        ("i <= 20 AND (b AND i > 0)", "b = true and 0 < i <= 20"),
        ("i >= 1 AND i <= 5 AND i >= 1", "i between 1 and 5"),
        ("i > 0 AND i > 1 AND i < 20", "i < 20 and i > 0 and i > 1"),
        ("NOT (i IN (1, 5))", "i not in (1, 5)"),
        ("i NOTNULL", "i is not missing"),
        ("i IS NOT NULL AND i < 5", "i < 5"),
        ("i > 4.5", "i > 4.5"),
        ("i = 5.0 /* and b */ -- or b", "i = 5"),
        ("i < 1e3", "i < 1000"),
        ("i = '5'", "i = 5"),
        ("price > 5.50", "price > 5.5"),
        ("price = 0.3333333333333333", "price = 0.3333333333333333"),
        ("x != 'NaN'", "x is not missing"),
        ("x < 'inf'", "x < 'Infinity'"),
        ("f = 0.10", "f = 0.1"),
        ("f >= -1e30 AND f <= 0.1", "f <= 0.1 and f >= -1e+30"),
        ("GRößE > 1", "größe > 1"),
        ("date >= '2024-1-6'::DATE", "date >= '2024-01-06'"),
        ("ts < DATE '2024-03-10'", "ts < '2024-03-10'"),
        ("t > '2024-03-10 08:00:00+02'", "t > '2024-03-10 06:00:00+00:00'"),
        ("hour(t) = 6", "hour(t at time zone 'UTC') = 6"),
        ("isodow(date) = 6", "dayname(date) = 'Saturday'"),
        ("EXTRACT(ISODOW FROM ts) <= 6", "isodow(ts) <= 6"),
    ],
)
def test_other_spellings_become_plain_conditions(table, text, prose):
    description = assert_same_rows(text, table)
    assert str(description) == prose
    assert all(isinstance(term, Condition) for term in description.terms)


@pytest.mark.parametrize(
    "text",
    [
        "b OR i > 1 AND g = 'a'",
        "NOT i > 1",
        "NOT i BETWEEN 1 AND 5",
        "i BETWEEN 1 AND price",
        "g NOT ILIKE 'b%'",
        "g SIMILAR TO '[ab]'",
        "g GLOB 'a*'",
        "g ~ 'a'",
        "g.lower() = 'b'",
        "g COLLATE nocase = 'b'",
        "substring(g FROM 1 FOR 1) = trim(BOTH 'x' FROM 'xa')",
        "regexp_matches(g, 'A', 'i')",
        "CASE WHEN b AND i > 0 THEN 1 ELSE 0 END = 1",
        "i // 2 = 2",
        "i / 2 > 2",
        "-price ** 2 > 1",
        "log(price) > 1",
        "ceil(price) = 1",
        "i IN (1, NULL)",
        "i NOT IN (1, NULL)",
        "i = ANY(tags)",
        "i IS DISTINCT FROM 5",
        "i > 1 IS NOT TRUE",
        "(i IS NOT NULL) = b",
        "tags[1] = i",
        "len(list_filter(tags, lambda tag: tag > i)) > 0",
        "box.width > i",
        "date + INTERVAL 1 DAY > ts",
        "date_diff('day', date, ts) > 0",
        "strftime(date, '%Y-%m') = '2024-01'",
        "age(ts, ns) > INTERVAL 1 DAY",
        "TRY_CAST(g AS INT) IS NULL",
        "FALSE",
        "i != 0 AND (b OR missing) AND 10 // i > 1",
        # These look plain, but a condition would select other rows.
        "x = 'NaN'",
        "f = 1e-1",
        "i = 9007199254740992e0",
        "date < TIMESTAMP '2024-01-06 10:00'",
        "date < 'infinity'",
        "ns < '2024-01-06 00:00:00.000000001'",
        "dayname(date) < 'Sunday'",
        "isodow(date) = 0",
        "hour(ts AT TIME ZONE 'Asia/Tokyo') = 15",
    ],
)
def test_any_other_test_becomes_an_expression(table, text):
    (term,) = assert_same_rows(text, table).terms
    assert isinstance(term, Expression)


def test_any_constant_keeps_duckdbs_meaning_or_is_refused(table):
    constants = [
        "5", "-3.0", "0.1", "1e-1", "0.00001", "16777217", "1e400", "0.001000000000000000001",
        "'5'", "'4.6'", "'a'", "'low'", "TRUE", "NULL", "0.1::FLOAT", "'2024-03-10 06:30'",
        "DATE '2024-01-06'", "TIMESTAMPTZ '2024-03-10 08:30:00+02'", "'09:30'",
    ]  # fmt: skip
    draw = random.Random(0)
    for column in COLUMNS:
        for constant in constants:
            form = draw.choice(
                ["{} = {}", "{} > {}", "{1} >= {0}", "{} IN ({}, {})", "{} BETWEEN {} AND {}"]
            )
            text = form.format(identifier(column), constant, draw.choice(constants))
            try:
                selected(table, text)
            except duckdb.Error:
                with pytest.raises(PredicateError):
                    parse_description(text, table)
            else:
                assert_same_rows(text, table)


def test_an_expression_is_written_anew(table):
    (term,) = parse_description("UPPER(G) = 'A' /* note */ or order = 'low'", table).terms
    assert term == Expression("""(upper("g") = 'A' OR "order" = 'low')""", ("g", "order"))


def test_nan_counts_as_missing(table):
    nan = {n for n, row in enumerate(ROWS) if row["x"] != row["x"]}
    assert not nan & selected(table, parse_description("x > 5", table).sql)
    assert nan <= selected(table, parse_description("x is missing or 1 < i <= 5", table).sql)
    assert parse_description("price > 5", table).sql == '"price" > 5'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("b AND", "syntax error near `AND`"),
        ("b AND i = = 5", "`i = = 5`: syntax error"),
        ("b) OR (b", "syntax error"),
        ("b ORDER BY i", "syntax error"),
        ("g = 'a\nb", "not closed"),
        ("g = '\udcff'", "Unicode"),
        ("b; DROP TABLE source", "semicolon"),
        ("i IN (SELECT 1)", "subquery"),
        ("EXISTS (FROM read_csv('orders.csv'))", "subquery"),
        ("i > avg(i)", "aggregate"),
        ("geomean(i) > 1", "aggregate"),
        ("row_number() OVER () < 5", "window"),
        ("i = ?", "parameter"),
        ("i = $low", "parameter"),
        ("COLUMNS('i') > 1", "one column"),
        ("#1 > 1", "one column"),
        ("unnest(tags) > 1", "UNNEST"),
        ("random() < 0.5", "`random.*row alone"),
        ('"Random"() < 0.5', "row alone"),
        ("t < now()", "row alone"),
        ("date < current_date", "row alone"),
        ("age(ts) > INTERVAL 1 DAY", "row alone"),
        ("ts > ago(INTERVAL 1 DAY)", "row alone"),
        ("g = current_setting('TimeZone')", "row alone"),
        ("g = getenv('LANG')", "row alone"),
        ("g.getvariable() = 1", "row alone"),
        ("read_text('orders.csv') = g", "read_text"),
        ("lowr(g) = 'a'", "lowr"),
        ("i + 1", "BIGINT, not true or false"),
        ("price = 'abc'", "`price = 'abc'`.*DOUBLE"),
        ("g = 'z' AND price = 'abc'", "`price = 'abc'`"),
        ("10 // i > 1", "Division by zero"),
        ("g = 5", "convert"),
        ("i NOT IN (1) = b", "parentheses"),
        ("hour(t at time zone 'Mars') = 1", "Mars"),
        ('g = "a"', "single quotes: `'a'`"),
        ("g IN ('a', \"c\")", "single quotes"),
    ],
)
def test_refusals_say_what_and_where_in_one_line(table, text, message):
    with pytest.raises(PredicateError, match=message) as refusal:
        parse_description(text, table)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("text", ["prise > 5", '"prise" + 1 > 5', "prise.abs() > 5"])
def test_a_misspelt_column_gets_the_nearest_name(table, text):
    with pytest.raises(ColumnError, match='Did you mean "price"'):
        parse_description(text, table)


@pytest.mark.parametrize(
    "text",
    [
        "b" + " " * MAX_LENGTH,
        "(" * (MAX_NESTING + 1) + "b" + ")" * (MAX_NESTING + 1),
        "NOT " * 5000 + "b",
        "CASE WHEN " * 1000 + "b" + " THEN b END" * 1000,
        "ARRAY[" * MAX_NESTING + "i" + "]" * MAX_NESTING + " IS NULL",
    ],
    ids=["length", "brackets", "not", "case", "backtracking"],
)
def test_limits(table, text):
    with pytest.raises(LimitError):
        parse_description(text, table)


@pytest.mark.parametrize(
    "text",
    [
        "abs(" * MAX_NESTING + "i" + ")" * MAX_NESTING + " > 1",
        " AND ".join(f"i != {n % 50}" for n in range(1500)),
        " OR ".join(f"i = {n}" for n in range(1500)),
        f"i IN ({', '.join(map(str, range(3000)))})",
    ],
    ids=["brackets", "and", "or", "in"],
)
def test_long_predicates_within_the_limits_work(table, text):
    assert selected(table, parse_description(text, table).sql) == selected(table, text)


def test_shared_conditions_are_parsed_once(table):
    draw = random.Random(0)
    pieces = [f"{column} > {n}" for column in ("i", "x", "price") for n in range(100)]
    texts = [" AND ".join(["b", *draw.sample(pieces, 2)]) for _ in range(5000)]
    start = clock.process_time()
    assert len(parse_descriptions(texts, table)) == 5000
    assert clock.process_time() - start < 1
