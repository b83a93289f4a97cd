import numpy as np
import pytest

from explanet.kernels.pair_sums import CHUNK_ROWS
from explanet.network.pair_sums import PairSums
from tests.kernels.cases import random_subgroups

TARGETS = {
    "zero": lambda random, rows: np.zeros(rows, np.int64),
    "constant": lambda random, rows: np.full(rows, 12345),
    "boolean": lambda random, rows: random.integers(0, 2, rows) << 40,
    "rating": lambda random, rows: random.choice(random.integers(0, 2**44, 5), rows),
    "whole": lambda random, rows: random.integers(7, 2000, rows) * 1_000_003,
    "real": lambda random, rows: random.integers(0, 2**62 // rows, rows),
    "outlier": lambda random, rows: np.append(random.integers(0, 999, rows - 1), 2**62 - 2**30),
}


def assert_matches_matrix_products(sums, covers, units):
    # In 21-bit pieces, floating-point products are exact and far quicker than integer ones.
    ones = covers.astype(float)
    expected = sum(
        ((ones * (units >> shift & 2**21 - 1)) @ ones.T).astype(np.int64) << shift
        for shift in (0, 21, 42)
    )
    overlap, total = sums.block(0, len(covers))
    assert np.array_equal(overlap, ones @ ones.T)
    assert np.array_equal(total, expected)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("count", "rows"), [(0, 9), (1, 1), (40, 64), (513, 130), (1100, 333), (12, 2 * CHUNK_ROWS + 1)]
)
def test_sums_are_exact(target, count, rows):
    conditions, members, covers, _ = random_subgroups(count, rows)
    units = TARGETS[target](np.random.default_rng(1), rows)

    sums = PairSums(count)
    sums.add(conditions, members, units)

    assert_matches_matrix_products(sums, covers, units)


def test_partitions_add_up_in_any_row_order():
    random = np.random.default_rng(2)
    subgroups = random_subgroups(600, 1000)
    units = TARGETS["real"](random, 1000)

    sums = PairSums(600)
    for rows in np.split(random.permutation(1000), [0, 3, 3, 500]):
        sums.add(subgroups.partition(rows), subgroups.members, units[rows])

    assert_matches_matrix_products(sums, subgroups.covers, units)


@pytest.mark.parametrize(("start", "stop"), [(0, 1), (7, 7), (13, 38), (49, 50)])
def test_a_block_is_a_slice_of_the_whole(start, stop):
    conditions, members, *_ = random_subgroups(50, 200)
    sums = PairSums(50)
    sums.add(conditions, members, np.arange(200))

    for part, whole in zip(sums.block(start, stop), sums.block(0, 50), strict=True):
        assert np.array_equal(part, whole[start:stop])


@pytest.mark.parametrize(("count", "rows"), [(4, 100), (5, 200), (5, 10)])
def test_a_partition_of_the_wrong_shape_is_refused(count, rows):
    conditions, members, *_ = random_subgroups(5, 100)
    with pytest.raises(ValueError, match="Every partition needs"):
        PairSums(count).add(conditions, members, np.arange(rows))
