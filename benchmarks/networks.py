"""The network, beside the matrix product that gives its sums in NumPy."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

import explanet
from benchmarks.timing import Timing, timed
from explanet.evaluation import bayesian_chains, membership
from explanet.model.metric import Scale
from explanet.network.pair_sums import PairSums


def numpy_product(
    conditions: np.ndarray, members: np.ndarray, y: np.ndarray
) -> tuple[float, np.ndarray]:
    """The time of the float64 products alone, and the sums of y over all pairs."""
    seconds, sums = 0.0, np.zeros((len(members), len(members)))
    for start in range(0, len(y), 5_000):
        rows = slice(start, start + 5_000)
        covers = conditions[:, rows][members].all(axis=1).astype(float)
        weighted = covers * y[rows]
        began = perf_counter()
        sums += weighted @ covers.T
        seconds += perf_counter() - began
    return seconds, sums


def kernel_sums(
    conditions: np.ndarray, members: np.ndarray, y: np.ndarray
) -> tuple[Scale, PairSums]:
    """The sums, read out once in blocks as they are on their way into the database."""
    padded = np.pad(conditions, ((0, 0), (0, -len(y) % 64)))
    bitmaps = np.packbits(padded, axis=1, bitorder="little").view(np.uint64)
    scale, sums = Scale.spanning(y.min(), y.max(), len(y)), PairSums(len(members))
    sums.add(bitmaps, members, scale.units(y))
    for start in range(0, len(members), 200):
        sums.block(start, start + 200)
    return scale, sums


def random_subgroups(rows: int, count: int = 5_000) -> tuple[np.ndarray, np.ndarray]:
    """Three of 300 conditions each, which gives covers of 1% to 50% of the rows."""
    rng = np.random.default_rng(rows)
    conditions = rng.random((300, rows), np.float32) < rng.uniform(0.2, 0.8, (300, 1))
    members = np.array([rng.choice(300, 3, replace=False) for _ in range(count)], np.int32)
    return conditions, members


def pair_sums(data: Path | None) -> Iterator[Timing]:
    for rows in (30_000, 300_000):
        conditions, members = random_subgroups(rows)
        real = np.random.default_rng(0).lognormal(size=rows)
        for kind, y in {"Boolean": 1.0 * (real > 1.5), "real": real}.items():
            theirs, expected = numpy_product(conditions, members, y)
            ours, (scale, sums) = timed(partial(kernel_sums, conditions, members, y))
            overlaps, totals = sums.block(0, len(members))
            found = totals * scale.unit + overlaps * scale.origin
            np.testing.assert_allclose(found, expected, rtol=1e-9)
            yield Timing(
                f"pair sums, 5,000 subgroups, {rows:,} rows, {kind}", ours, "NumPy product", theirs
            )


def paper_job(data: Path | None) -> Iterator[Timing]:
    """The best 5,000 subgroups of the paper's larger model, given as SQL."""
    table = bayesian_chains(5, 5, 5, seed=7).table
    given = explanet.mine(table, "y", preset="paper", top=5_000, min_support=0).predicate.tolist()
    covers, alone = membership(table, given), np.arange(len(given))[:, None]
    theirs = min(numpy_product(covers, alone, table.y.to_numpy())[0] for _ in range(3))
    with TemporaryDirectory() as folder:
        explain = partial(explanet.explain, table, "y", preset="paper", subgroups=given)
        ours, _ = timed(lambda: explain().save(f"{folder}/result.duckdb"))
        edges = explanet.load(f"{folder}/result.duckdb").sql("SELECT count(*) FROM edges").iat[0, 0]
    work = f"the paper's job, {len(given):,} subgroups, 5,000 rows, {edges:,} edges saved"
    yield Timing(work, ours, "NumPy product alone", theirs)
