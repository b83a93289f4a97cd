"""On any table, `explain` either refuses in its own words or scores the rows that it names."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

import explanet
from tests.tables import assert_predicates_select_the_scored_rows

NAMES = [
    "order",
    'a b"c',
    "größe",
    "weight",
    "select",
    "x.y",
    "1",
    " ",
    "source",
    "c0",
    "it's",
    "{0}",
    "%s",
    "missing",
    "a\nb",
    "$1",
    "rowid",
    "not",
]
POOLS = [
    (pa.int8(), [-128, -1, 0, 1, 127]),
    (pa.int64(), [-(2**63), -5, 0, 2**53, 2**53 + 1, 2**63 - 1]),
    (pa.uint64(), [0, 1, 2**63, 2**64 - 1]),
    (
        pa.float64(),
        [-np.inf, -1.7e308, -0.0, 0.0, 5e-324, 0.1, 0.1 + 0.2, 0.3, 1e22, np.inf, np.nan],
    ),
    (pa.float32(), [-3.4e38, 1e-45, 0.1, 0.2, 16777216.0, 16777218.0, np.inf, np.nan]),
    (
        pa.decimal128(38, 20),
        [Decimal(each) for each in ("-1e17", "0", "1e-20", "2e-20", "0.1", "999999999999999999.5")],
    ),
    (
        pa.string(),
        [
            "",
            " ",
            "a",
            "A",
            "O'Hare",
            "x'); DROP TABLE t; --",
            "\\",
            "NULL",
            "a\0b",
            "日本",
            "%",
            "1",
        ],
    ),
    (pa.dictionary(pa.int8(), pa.string()), ["low", "medium", "high"]),
    (pa.bool_(), [True, False]),
    (
        pa.date32(),
        [
            date(1, 1, 1),
            date(1969, 12, 31),
            date(2024, 2, 29),
            date(2024, 3, 1),
            date(9999, 12, 31),
        ],
    ),
    (
        pa.timestamp("us"),
        [
            datetime(1900, 1, 1),
            datetime(2024, 1, 1, 0, 0, 0, 1),
            datetime(2024, 1, 1),
            datetime(2031, 5, 5, 23),
        ],
    ),
    (
        pa.timestamp("ms", "America/New_York"),
        [datetime(2024, 3, 10, hour, tzinfo=UTC) for hour in (4, 6, 7)]
        + [datetime(2020, 11, 1, 6, tzinfo=UTC)],
    ),
    (pa.time64("us"), [time(0), time(12, 0, 0, 5), time(23, 59, 59, 999_999)]),
    (pa.binary(), [b"", b"\xff"]),
    (pa.list_(pa.int8()), [[], [1]]),
    (pa.null(), [None]),
]
TARGETS = [
    lambda y: y,
    lambda y: y > np.median(y),
    lambda y: np.where(y > np.median(y), "Yes", "no"),
    lambda y: y.astype(np.int64),
    lambda y: y.astype(np.float32),
    lambda y: np.exp(2 * y),
    lambda y: y * 1e-100,
    lambda y: y + 1e9,
    lambda y: y * 1e300,
    lambda y: np.where(y > 3, np.nan, y),
]


def awkward_table(rng):
    rows = int(rng.choice([1, 2, 5, 64, 300, 300, 300, 1_000]))
    *names, target = rng.choice(NAMES, rng.integers(2, 6), replace=False).tolist()
    columns, y = {}, rng.normal(size=rows)
    for name in names:
        kind, pool = POOLS[rng.integers(len(POOLS))]
        pool = [*pool, *[None] * rng.choice([0, 1, 5])]
        picks = rng.integers(len(pool), size=rows)
        columns[name] = pa.array([pool[pick] for pick in picks], kind)
        y += 3 * (rng.random(len(pool)) < 0.4)[picks]
    values = TARGETS[rng.integers(len(TARGETS))](y)
    columns[target] = pa.array(values, mask=rng.random(rows) < rng.choice([0, 0.1]))
    return pa.table(columns), target


@pytest.mark.parametrize("batch", range(8))
def test_predicates_select_the_scored_rows_or_the_table_is_refused(batch):
    with_findings = 0
    for seed in range(12 * batch, 12 * batch + 12):
        rng = np.random.default_rng(seed)
        table, target = awkward_table(rng)
        options = {
            "direction": rng.choice(["high", "low"]),
            "preset": rng.choice(["default"] * 4 + ["paper"]),
        }
        try:
            result = explanet.explain(table, target, max_candidates=60, **options)
        except explanet.ExplanetError as error:
            refusal = error
        else:
            refusal = None
            assert_predicates_select_the_scored_rows(result, table)
            for driver in result.drivers.itertuples():
                assert (
                    result.intervene(driver.description, by=driver.predicate).overlap == driver.size
                )
            with_findings += "1. " in repr(result)
        assert refusal is None or isinstance(refusal, explanet.ColumnError), seed
    assert with_findings >= 3
