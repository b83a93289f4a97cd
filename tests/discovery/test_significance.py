import math
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import hypergeom

from explanet.discovery.significance import Atoms, Choices


@pytest.mark.parametrize(
    ("events", "size", "hits"), [(20, 20, 4), (20, 100, 8), (800, 60, 45), (5, 20, 5)]
)
def test_tails_of_a_boolean_target_are_near_the_exact_ones(events, size, hits):
    y = np.arange(2_000) < events
    log_p = Atoms.of(y - y.mean()).log_p(np.array([size / 2_000]), hits - size * y.mean())
    exact = hypergeom.logsf(hits - 1, 2_000, events, size)
    assert exact - 0.2 < log_p < 0.8 * exact


@pytest.mark.parametrize("size", [20, 200])
def test_tails_of_a_skewed_target_match_shuffling(size):
    rng = np.random.default_rng(0)
    y = rng.lognormal(0, 1.2, 2_000)
    y -= y.mean()
    sums = np.array([y[rng.choice(2_000, size, replace=False)].sum() for _ in range(30_000)])
    log_p = Atoms.of(y).log_p(np.array([size / 2_000]), np.quantile(sums, 0.998))
    assert 0.001 < math.exp(log_p) < 0.005


@pytest.mark.parametrize("width", range(2, 10))
def test_the_conditions_of_a_field_share_no_more_than_the_whole_error_rate(width):
    levels, numbers = Choices(width, False), Choices(width, True)
    assert sum(
        math.comb(width, k) * math.exp(-levels.set_cost(k)) for k in range(1, width)
    ) == pytest.approx(1)
    runs = [(a > 0) + (b < width) for a, b in combinations(range(width + 1), 2)]
    assert sum(math.exp(-numbers.run_cost(bounds)) for bounds in runs if bounds) == pytest.approx(1)
