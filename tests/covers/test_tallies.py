from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from explanet.covers.tallies import Distribution, Levels


def counted_in_pieces(values, pieces, most):
    """Half the pieces are counted in turn, and the others are counted apart and merged."""
    whole = Distribution(most)
    for number, piece in enumerate(np.array_split(values, pieces)):
        apart = Distribution(most) if number % 2 else whole
        apart.count(piece)
        if apart is not whole:
            whole.merge(apart)
    return whole


def draw(kind, rng):
    return {
        "normal": rng.normal(size=5_000),
        "skewed": rng.lognormal(sigma=4, size=5_000),
        "far from zero": 1e9 + rng.normal(size=5_000),
        "whole": rng.integers(-3_000, 3_000, 5_000),
        "moments": rng.integers(0, 10**15, 5_000).view("datetime64[us]"),
    }[kind]


KINDS = ["normal", "skewed", "far from zero", "whole", "moments"]


@pytest.mark.parametrize("kind", KINDS)
def test_few_values_are_counted_exactly(kind):
    values = draw(kind, np.random.default_rng(0))
    seen = counted_in_pieces(values, 7, most=len(values))
    distinct, counts = np.unique(values, return_counts=True)
    assert seen.is_exact
    assert (seen.lows.tolist(), seen.counts.tolist()) == (distinct.tolist(), counts.tolist())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(3))
def test_buckets_hold_what_they_say_whatever_the_order(kind, seed):
    rng = np.random.default_rng(seed)
    values = draw(kind, rng)
    seen = counted_in_pieces(values, 1, most=200)
    assert 50 <= len(seen.counts) <= 200
    assert np.all(seen.highs[:-1] < seen.lows[1:])
    inside = (seen.lows[:, None] <= values) & (values <= seen.highs[:, None])
    assert inside.sum(axis=1).tolist() == seen.counts.tolist()
    assert seen.counts.sum() == len(values)
    for order in (rng.permutation(values), np.sort(values)):
        again = counted_in_pieces(order, int(rng.integers(2, 60)), most=200)
        for name in ("lows", "highs", "counts"):
            assert getattr(again, name).tolist() == getattr(seen, name).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_levels_that_give_way_are_short_by_no_more_than_stated(seed):
    values = np.random.default_rng(seed).zipf(1.3, 20_000).astype(str)
    seen = Levels(most=50)
    for piece in np.array_split(values, 9):
        apart, (levels, counts) = Levels(most=50), np.unique(piece, return_counts=True)
        apart.count(pa.array(levels), counts)
        seen.merge(apart)
    kept = dict(zip(seen.levels.to_pylist(), seen.counts, strict=True))
    assert len(kept) <= 50
    assert 0 < seen.shortfall <= len(values) / 50
    for level, count in Counter(values).items():
        assert count - seen.shortfall <= kept.get(level, 0) <= count
