"""What only shows on tables with several row groups, a sample, or very many distinct values."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import explanet

ROWS = 300_000
RNG = np.random.default_rng(0)
X, NOISE = RNG.random(ROWS), RNG.normal(size=ROWS)


def threshold_of(result):
    [description] = result.drivers.description
    assert description.startswith("x >")
    return float(description.split()[-1])


def test_a_long_list_of_values_keeps_rows_and_targets_together(tmp_path):
    table, file = pd.DataFrame({"k": np.arange(ROWS) % 40, "x": X}), tmp_path / "rows.parquet"
    table = table.assign(y=NOISE + (X > 0.7), z=NOISE + 100 * (table.k < 10))
    table.to_parquet(file, row_group_size=20_000)
    listed, chosen = "k IN (0, 2, 4, 6, 8)", table[table.k.isin([0, 2, 4, 6, 8])]
    for _ in range(4):
        best = explanet.mine(file, "y", where=listed, columns="x", top=1).iloc[0]
        assert best["mean"] == pytest.approx(chosen.query(best.description).y.mean())
        [typical] = explanet.outlying_aspects(file, row=0, among=listed, columns="z").typical
        assert typical[0] == pytest.approx(chosen.z.median())


def test_a_target_that_is_nearly_always_zero_has_drivers():
    rng = np.random.default_rng(1)
    x = rng.random(1_000_000)
    loss = (rng.random(len(x)) < np.where(x > 0.7, 6e-4, 2e-4)) * rng.lognormal(4, 0.5, len(x))
    result = explanet.explain(pa.table({"x": x, "y": loss}), "y")
    assert threshold_of(result) == pytest.approx(0.7, abs=0.05)


@pytest.mark.parametrize("count", [11, 1_000])
def test_scattered_sentinels_are_capped(count):
    y = np.where(np.arange(ROWS) < count, 999_999, NOISE + (X > 0.7))
    result = explanet.explain(pa.table({"x": X, "y": y}), "y")
    assert threshold_of(result) == 0.7
    assert result.drivers.effect[0] == pytest.approx(1, abs=0.03)
    assert "cap it there" in result.notes[0]


def test_rare_extremes_that_cluster_are_the_finding():
    is_claim = (np.arange(ROWS) % 300 == 0) & (X > 0.7)
    result = explanet.explain(pa.table({"x": X, "y": NOISE + 5_000 * is_claim}), "y")
    assert threshold_of(result) == pytest.approx(0.7, abs=0.01)
    assert "The drivers are those of these rows" in result.notes[0]


def test_one_sentinel_among_zeros_and_ones_leaves_the_sample_bounded():
    y = np.append(99, (NOISE + (X > 0.7) > 0)[1:])
    note = explanet.explain(pa.table({"x": X, "y": y}), "y").notes[-1]
    assert int(note.split()[7].replace(",", "")) == pytest.approx(100_000, rel=0.02)


START = np.datetime64("2024-01-01", "us")


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (lambda: X * 100, "x > 65"),
        (lambda: (X * 1e9).astype(int), "x > 650000000"),
        (lambda: np.where(X < 0.5, -X, 1.7e9 + X * 1e5), "x > 1700065000"),
        (lambda: np.where(X < 1e-3, -np.inf, X), "x > 0.65"),
        (lambda: [Decimal(f"{each:.22f}") for each in X], "x > 0.65"),
        (lambda: START + (X * 91 / 0.65 * 864e8).astype("timedelta64[us]"), "x >= '2024-04-01'"),
    ],
    ids=["reals", "integers", "clusters", "infinite", "decimals", "moments"],
)
def test_thresholds_stay_round_among_very_many_values(column, expected):
    table = pa.table({"x": column(), "y": NOISE + (X > 0.65)})
    assert explanet.mine(table, "y", top=1).description.tolist() == [expected]
