import numpy as np
import pytest

from explanet.kernels.digits import cheapest_digits


@pytest.mark.parametrize("cover_size", [1, 300, 30_000])
@pytest.mark.parametrize("bits", [0, 1, 7, 8, 9, 31, 61])
def test_digits_add_up_to_the_units(bits, cover_size):
    units = 5 + np.random.default_rng(bits).integers(0, 2**bits, 2000)

    symbols, worth = cheapest_digits(units, cover_size)

    assert np.array_equal(np.take_along_axis(worth, symbols, axis=1).sum(axis=0), units)


def test_a_few_values_take_one_place_however_long_they_are():
    ratings = np.rint(np.arange(1, 6) / 7 * 2**45).astype(np.int64)
    assert cheapest_digits(np.tile(ratings, 100), 100).worth.shape == (1, 5)


def test_whole_numbers_cost_the_same_in_fixed_point():
    minutes = np.arange(1000)
    plain, scaled = cheapest_digits(minutes, 3000), cheapest_digits((minutes << 30) + 1, 3000)
    assert np.array_equal(plain.symbols, scaled.symbols)
