"""Contrast subspaces against the definition, worked out for every subspace in turn."""

from itertools import combinations

import numpy as np
import pytest
from scipy.special import logsumexp
from sklearn.datasets import load_wine

from explanet.model.errors import LimitError
from explanet.model.progress import listening
from explanet.subspaces.contrast import find_contrasts
from explanet.subspaces.likelihood import plan, sums, walks
from explanet.subspaces.likelihood.leaders import Leaders
from explanet.subspaces.likelihood.plan import Plan, plan_search
from explanet.subspaces.likelihood.spreads import spreads
from explanet.subspaces.likelihood.sums import Likelihood

RULES = {"top": 10, "delta": 0.001, "max_dim": None, "standardise": True, "normaliser": "paper"}
DRAWS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "student": lambda rng, shape: rng.standard_t(2, shape),
    "lognormal": lambda rng, shape: rng.lognormal(size=shape),
    "integers": lambda rng, shape: rng.integers(0, 3, shape).astype(float),
}


def sd(rows):
    return np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0, ddof=1), 0)


def log_likelihood(rows, query, sds, normaliser):
    n, m = rows.shape
    h = np.sqrt(np.mean(sds**2)) * (4 / (m + 2)) ** (1 / (m + 4)) * n ** (-1 / (m + 4))
    divisor = n * (np.sqrt(2 * np.pi) * h) ** (m if normaliser == "density" else 1)
    return logsumexp(-((rows - query) ** 2).sum(axis=1) / (2 * h**2)) - np.log(divisor)


def brute_force(like, unlike, query, **rules):
    top, delta, max_dim, standardise, normaliser = (RULES | rules).values()
    pooled = sd(np.vstack([like, unlike]))
    usable = np.flatnonzero(pooled).tolist()
    classes = [(rows, np.where(sd(rows) > 0, sd(rows), 0.01 * pooled)) for rows in (like, unlike)]
    found = []
    for size in range(1, (max_dim or len(usable)) + 1):
        for columns in map(list, combinations(usable, size)):
            unit = pooled[columns] if standardise else 1
            near, far = (
                log_likelihood(
                    rows[:, columns] / unit, query[columns] / unit, sds[columns] / unit, normaliser
                )
                for rows, sds in classes
            )
            if np.exp(near) >= delta:
                found.append((tuple(columns), near - far, near, far))
    return sorted(found, key=lambda each: (-round(each[1], 9), len(each[0]), each[0]))[:top]


def search(like, unlike, query, **rules):
    return find_contrasts(like, unlike, query, **RULES | rules)


def assert_same(found, expected):
    assert [each[0] for each in found] == [each[0] for each in expected]
    np.testing.assert_allclose(
        [each[1:] for each in found], [each[1:] for each in expected], rtol=1e-12, atol=1e-9
    )


def check(*case, **rules):
    answer = search(*case, **rules)
    assert answer.approximations == []
    assert_same(answer.found, brute_force(*case, **rules))
    return answer.found


def draw(kind="normal", seed=0, rows=(150, 200), columns=6):
    rng = np.random.default_rng(seed)
    like, unlike = (DRAWS[kind](rng, (count, columns)) for count in rows)
    return like, unlike + rng.integers(0, 2, columns), DRAWS[kind](rng, columns)


@pytest.mark.parametrize("normaliser", ["paper", "density"])
@pytest.mark.parametrize("kind", DRAWS)
def test_equals_brute_force(kind, normaliser):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        case = draw(kind, seed, rng.choice([2, 5, 60, 700], 2), rng.integers(1, 7))
        check(
            *case,
            top=rng.choice([1, 5, 100]),
            delta=rng.choice([0, 0.001, 0.05]),
            max_dim=[None, 2, 3][seed % 3],
            standardise=seed % 2 == 0,
            normaliser=normaliser,
        )


def test_first_wine():
    wines, kinds = load_wine(return_X_y=True)
    best = search(wines[kinds == 0][1:], wines[kinds != 0], wines[0], standardise=False).found[0]
    assert best.columns == (0, 2, 7, 10, 11)
    assert best.log_contrast == pytest.approx(6.795331681, abs=1e-9)


@pytest.mark.parametrize("standardise", [True, False])
def test_constant_columns(standardise):
    like, unlike, query = draw()
    like[:, 0] = unlike[:, 1] = like[:, 2] = unlike[:, 2] = like[:, 3] = query[[0, 3]] = 0.1
    unlike[:, 3] = 0
    found = check(like, unlike, query, top=100, delta=0, standardise=standardise)
    assert {column for each in found for column in each.columns} == {0, 1, 3, 4, 5}


def test_no_answer():
    assert search(np.ones((3, 2)), np.ones((2, 2)), np.zeros(2)) == ([], [])
    assert search(*draw(), delta=1e6) == ([], [])


def test_ties_go_to_fewer_and_earlier_columns():
    like, _, query = draw()
    found = check(like, like[::-1], query, top=8, delta=0)
    assert [each.columns for each in found] == [*((c,) for c in range(6)), (0, 1), (0, 2)]


@pytest.mark.parametrize("distance", [8, 40, 1e4])
def test_sums_that_underflow(distance):
    like, unlike, query = draw(rows=(600, 1100), columns=4)
    assert check(like, unlike + 3 * distance, query)[0].log_unlike < -750
    check(like, unlike, query + distance, delta=0)


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_extreme_units(unit):
    case = draw()
    units = np.array([unit, 1, 1 / unit, 1, unit, 1])
    assert_same(search(*(each * units for each in case)).found, search(*case).found)
    raw = {"standardise": False, "delta": 0}
    scaled = search(*(each * unit for each in case), **raw).found
    unscaled = [(s, lc, near + np.log(unit), far + np.log(unit)) for s, lc, near, far in scaled]
    assert_same(unscaled, search(*case, **raw).found)


@pytest.mark.parametrize("standardise", [True, False])
def test_numbers_stay_finite(standardise):
    like, unlike, query = draw()
    like[:, 1] *= 1e-320
    unlike[:2, 0], query[2] = (1.7e308, -1.7e308), -1.7e308
    found = search(like, unlike, query, top=63, delta=0, standardise=standardise).found
    assert np.isfinite([each[1:] for each in found]).sum() == 63 * 3


@pytest.mark.parametrize("kind", DRAWS)
def test_bounds_hold_in_every_subspace(kind):
    for seed, depth in enumerate([2, 4, 6, 6]):
        like, unlike, query = draw(kind, seed)
        units = np.random.default_rng(seed).lognormal(size=6)
        like, query = like * units, query * units * (1 + 3 * seed)
        one = Likelihood(like, query, spreads(like, unlike, standardise=False)[0], "paper")
        ranked, ceilings = np.argsort(-one.log_variances).tolist(), {}
        for size in range(1, depth + 1):
            names = list(combinations(ranked, size))
            subspaces = np.array(names, np.int32)
            logs = one.log(subspaces)
            margin = 1e-12 * np.abs(logs)
            assert (one.log_above(subspaces) >= logs - margin).all()
            for rows in (32, len(like)):
                assert (one.log_below(subspaces, rows, logs - 1) <= logs + margin).all()
            for name, value in zip(names, logs, strict=True):
                assert all(ceilings[name[:length]] >= value for length in range(1, size))
            if size < depth:
                ceilings.update(zip(names, one.log_ceiling(subspaces, depth), strict=True))


def count_calls(monkeypatch, method):
    """A list that gets the number of subspaces in each call of a method of `Leaders`."""
    counts, original = [], getattr(Leaders, method)

    def counting(self, subspaces):
        counts.append(len(subspaces))
        return original(self, subspaces)

    monkeypatch.setattr(Leaders, method, counting)
    return counts


@pytest.mark.parametrize("kind", DRAWS)
def test_bounds_cut_subspaces_but_no_answer(kind, monkeypatch):
    offered, scored = count_calls(monkeypatch, "offer"), count_calls(monkeypatch, "score")
    like, unlike, query = draw(kind, columns=9)
    query[0] = like[:, 0].max() + 20 * like[:, 0].std()
    assert len(check(like, unlike, query, top=3)) == 3
    assert sum(offered) < 2**9 - 1
    assert sum(scored) < sum(offered) / 4


def test_batches_chunks_and_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(walks, "CELLS_PER_BATCH", 20)
    monkeypatch.setattr(sums, "CELLS_KEPT", 400)
    monkeypatch.setattr(sums, "CELLS_AT_ONCE", 100)
    monkeypatch.setattr(sums, "TERMS_WORTH_THREADS", 500)
    check(*draw("student"))


@pytest.mark.parametrize("delta", [0, 0.001, 0.1])
def test_a_beam_with_room_for_all_finds_all(delta, monkeypatch):
    monkeypatch.setattr("explanet.subspaces.contrast.plan_search", lambda *_, **__: Plan(6, 20))
    rules = {"top": 63, "delta": delta, "normaliser": "density", "standardise": False}
    # In small units a density grows with each column, so answers lie beyond failures.
    like, unlike, query = (each / 100 for each in draw())
    query[:] = 0.04
    assert_same(
        search(like, unlike, query, **rules).found, brute_force(like, unlike, query, **rules)
    )


def test_beam_finds_a_planted_pair_among_many_columns(monkeypatch):
    monkeypatch.setattr(plan, "BEAM_WIDTHS", (20, 50))
    like, unlike, query = draw(columns=60)
    like[:, 41], unlike[:, 41] = like[:, 7], -unlike[:, 7]
    query[[7, 41]] = 1.5
    steps = []
    with listening(lambda _, done: steps.append(done)):
        found, [sentence] = search(like, unlike, query)
    assert {7, 41} <= set(found[0].columns)
    assert "the best 50 of each size" in sentence
    assert steps == sorted(steps)
    assert 0.9 < steps[-1] <= 1


def test_sample_ignores_row_order_and_gives_exact_numbers(monkeypatch):
    monkeypatch.setattr(plan, "MINUTE", 400_000)
    monkeypatch.setattr(plan, "BEAM_WORK", 100_000)
    monkeypatch.setattr("explanet.subspaces.contrast.SHORTLIST", 0)
    like, unlike, query = draw(rows=(3000, 3000), columns=7)
    found, sentences = search(like, unlike, query)
    assert "sample" in sentences[1]
    assert_same(search(like[::-1], unlike[::-1], query).found, found)
    truth = {each[0]: each for each in brute_force(like, unlike, query, top=127)}
    assert_same(found, [truth[each.columns] for each in found])


def test_plan_gives_up_subspaces_before_rows():
    assert plan_search(50_000, 50_000, 20, 20, exact=False) == Plan(20)
    assert plan_search(50_000, 50_000, 24, 24, exact=False).sample is None
    assert plan_search(50_000, 50_000, 24, 24, exact=True) == Plan(24)
    assert plan_search(100, 10_000_000, 100, 100, exact=False).sample > 1_000_000
    with pytest.raises(LimitError, match="more than an hour"):
        search(*draw(columns=60), exact=True)
