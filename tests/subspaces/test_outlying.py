"""Outlying aspects against a brute force, and what happens past the exact search's reach."""

from itertools import combinations

import numpy as np
import pytest
from scipy.special import logsumexp

from explanet.model.errors import LimitError
from explanet.model.progress import listening
from explanet.subspaces.answers import Aspect
from explanet.subspaces.density import grids, plan, pruning
from explanet.subspaces.density.plan import Plan, affordable
from explanet.subspaces.density.space import whole_space
from explanet.subspaces.outlying import find_aspects

KINDS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "student": lambda rng, shape: rng.standard_t(2, shape),
    "far tails": lambda rng, shape: rng.standard_t(0.7, shape),
    "log-normal": lambda rng, shape: rng.lognormal(0, 1.5, shape),
    "small integers": lambda rng, shape: rng.integers(0, 4, shape).astype(float),
    "no IQR": lambda rng, shape: rng.normal(size=shape) * (rng.random(shape) < 0.25),
    "duplicates": lambda rng, shape: rng.normal(size=shape)[rng.integers(0, 20, shape[0])],
}
every_kind = pytest.mark.parametrize("kind", KINDS)
both_scores = pytest.mark.parametrize("score", ["z", "rank"])


def table(kind, rows, columns, seed=0):
    return KINDS[kind](np.random.default_rng(seed), (rows, columns))


def brute_logs(points, columns):
    exponents = np.diag(np.full(len(points), -np.inf))
    for values in points.T[list(columns)]:
        iqr = np.subtract(*np.quantile(values, [0.75, 0.25]))
        bandwidth = 1.06 * min(values.std(ddof=1), iqr / 1.34 or np.inf) * len(points) ** -0.2
        exponents -= (np.subtract.outer(values, values) / bandwidth) ** 2 / 2
    return logsumexp(exponents, axis=1)


def brute_force(points, rows, score, max_dim, top=None):
    aspects = {row: [] for row in rows}
    for size in range(1, max_dim + 1):
        for columns in combinations(range(points.shape[1]), size):
            logs = brute_logs(points, columns)
            g = np.exp(logs - logs.max())
            z = (g - g.mean()) / g.std(ddof=1) if np.ptp(logs) > 1e-9 else 0 * g
            for row, own in aspects.items():
                rank = 1 + np.sum(logs < logs[row] - 1e-9)
                ties = np.sum(logs <= logs[row] + 1e-9) - rank
                own.append(Aspect(row, columns, rank, ties, z[row], g[row] / g.mean()))
    choose = minimal if score == "rank" else lambda own: sorted(own, key=lambda a: round(a.z, 9))
    return [each for row in rows for each in choose(aspects[row])[:top]]


def minimal(aspects):
    rank = min(each.rank for each in aspects)
    best = [each for each in aspects if each.rank == rank]
    return [a for a in best if not any(set(b.columns) < set(a.columns) for b in best)]


def assert_same(found, expected, tolerance=1e-9):
    assert [each[:4] for each in found] == [each[:4] for each in expected]
    figures = [[each[4:] for each in own] for own in (found, expected)]
    np.testing.assert_allclose(*figures, rtol=0, atol=tolerance)


def planted(rows, columns):
    """Row 0 is ordinary in every column, but breaks the link between columns 1 and 3."""
    points = table("normal", rows, columns)
    points[:, 3] = points[:, 1] + 0.1 * points[:, 3]
    points[0] = 0
    points[0, [1, 3]] = 1, -1
    return points


@every_kind
@both_scores
@pytest.mark.parametrize(("rows", "columns", "max_dim"), [(40, 6, 6), (300, 5, 3), (60, 3, 1)])
def test_every_row_equals_brute_force(kind, score, rows, columns, max_dim):
    points = table(kind, rows, columns)
    answer = find_aspects(points, range(rows), score=score, max_dim=max_dim, top=7)
    assert answer.approximations == []
    assert_same(answer.found, brute_force(points, range(rows), score, max_dim, top=7))


@both_scores
def test_small_batches_repeated_rows_and_twin_columns(score, monkeypatch):
    monkeypatch.setattr(plan, "BATCH_CELLS", 200)
    points, rows = table("student", 50, 4)[:, [0, 1, 2, 1, 3]], [9, 2, 9]
    for top in (2, None):
        found = find_aspects(points, rows, score=score, max_dim=4, top=top).found
        assert_same(found, brute_force(points, rows, score, 4, top))


@every_kind
@pytest.mark.parametrize("with_grids", [False, True])
def test_no_cut_loses_a_true_answer(kind, with_grids, monkeypatch):
    if with_grids:
        monkeypatch.setattr(pruning, "GRID_FROM_ROWS", 0)
        monkeypatch.setattr(pruning, "COARSE_COST_PER_CELL", 0)
        monkeypatch.setitem(grids.FINE_NODES, 3, 80)
    points = table(kind, 250, 5, seed=1)
    rows = np.r_[:6, np.argsort(np.abs(points).sum(axis=1))[[0, -3, -2, -1]]]
    found = pruning.pruned_search(points, rows, Plan.exhaustive(250, 5, len(rows), 4), 1e3)
    assert_same(
        [each for own in found for each in own],
        brute_force(points, rows, "rank", 4),
        tolerance=1e-4 if with_grids else 1e-9,
    )


@every_kind
@pytest.mark.parametrize("columns", [[0], [0, 2], [0, 1, 2]])
def test_the_grids_bounds_hold(kind, columns):
    points = table(kind, 600, 3)
    densities, grid = np.exp(brute_logs(points, columns)), grids.Grids(whole_space(points))
    assert np.all(grid.upper_bounds(columns) >= 1 + densities)
    for mesh in (grids.MEDIUM, grids.FINE):
        estimates, errors = grid.estimates(columns, mesh)
        assert np.all(np.abs(estimates - densities) <= errors)
        assert np.isfinite(errors).mean() > 0.3


@both_scores
def test_units_do_not_matter(score):
    points = table("normal", 80, 3)
    found = find_aspects(points * [1e307, -1e-300, 1], range(80), score=score, max_dim=3, top=3)
    assert_same(found.found, brute_force(points, range(80), score, 3, top=3))


@both_scores
@pytest.mark.parametrize("rows", [100, 4_000])
def test_a_value_too_far_out_to_square_ranks_first(score, rows):
    points = table("normal", rows, 3)
    points[5, 1] = 1.7e308
    [best] = find_aspects(points, [5], score=score, max_dim=2, top=1).found
    assert (best.columns, best.rank, best.ties) == ((1,), 1, 0)


@both_scores
def test_two_rows_tie(score):
    found = find_aspects(np.eye(2), [1], score=score, max_dim=5, top=1).found
    assert found == [Aspect(1, (0,), rank=1, ties=1, z=0.0, density=1.0)]


@both_scores
def test_a_beam_takes_over_from_many_columns(score):
    points = planted(60, 200)
    answer = find_aspects(points, [0], score=score, max_dim=5, top=3)
    assert "beam" in " ".join(answer.approximations)
    for each in answer.found:
        logs = brute_logs(points, each.columns)
        assert each.rank == 1 + np.sum(logs < logs[0] - 1e-9)


def test_a_sample_is_close_and_ignores_the_order_of_rows(monkeypatch):
    points = np.tile(planted(4_000, 4), (2, 1))
    ask = {"score": "z", "max_dim": 2, "top": 1}
    [truth] = find_aspects(points, [0], **ask).found
    monkeypatch.setattr(plan, "MINUTE", 0.4)
    answer = find_aspects(points, [0], **ask)
    assert "2,000 of the 8,000 rows" in answer.approximations[0]
    assert answer.found[0].columns == truth.columns == (1, 3)
    assert answer.found[0].z == pytest.approx(truth.z, abs=0.1)
    [reversed_] = find_aspects(points[::-1], [7_999], **ask).found
    assert_same([reversed_._replace(row=0)], answer.found)
    assert find_aspects(points, [0], **ask, seed=1).found != answer.found


@pytest.mark.parametrize("shape", [(10**7, 20, 1, 3), (10**5, 500, 5, 4), (1_000, 100, 1_000, 6)])
def test_large_jobs_get_an_approximate_plan_unless_it_is_forbidden(shape):
    assert affordable(Plan.exhaustive(*shape), exact=False).approximations()
    with pytest.raises(LimitError, match="over an hour"):
        affordable(Plan.exhaustive(*shape), exact=True)


@both_scores
def test_every_row_of_a_huge_table_is_refused(score):
    with pytest.raises(LimitError, match="fewer rows"):
        find_aspects(table("normal", 10**6, 20), range(10**6), score=score, max_dim=3, top=1)


@both_scores
def test_every_row_of_a_long_table_is_held_against_one_sample(score, monkeypatch):
    points, ask = planted(6_000, 4), {"score": score, "max_dim": 2, "top": 1}
    monkeypatch.setattr(plan, "MINUTE", 0.9 * Plan.exhaustive(6_000, 4, 6_000, 2).cost)
    monkeypatch.setattr(plan, "SAMPLED_NEIGHBOURS", (2_000,))
    at_once = find_aspects(points, range(6_000), **ask)
    assert "sample" in at_once.approximations[0]
    assert at_once.found[0].columns == (1, 3)
    monkeypatch.setattr(plan, "BLOCK_ROWS", 2_500)
    assert affordable(Plan.exhaustive(6_000, 4, 6_000, 2), exact=False).blocks == 3
    assert_same(find_aspects(points, range(6_000), **ask).found, at_once.found)


def test_progress_reaches_the_end():
    shares = []
    with listening(lambda step, done: shares.append(done)):
        find_aspects(table("normal", 50, 4), [0], score="z", max_dim=2, top=1)
    assert shares[-1] == pytest.approx(1)
