"""Outlying aspects beside scikit-learn's KernelDensity, fitted once per subspace.

Either score needs every row's density in every subspace, so the baseline's work is the same for
both scores, and for one row as for all.
"""

import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from math import comb
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.neighbors import KernelDensity

from benchmarks.timing import Timing, timed
from explanet.subspaces.answers import Aspect, Aspects
from explanet.subspaces.outlying import find_aspects

SUBSPACES_PER_SIZE, PAIRS_PER_SUBSPACE = 4, 4_000_000
"""The sample that the baseline's time is scaled from."""


class Job(NamedTuple):
    rows: int
    columns: int
    max_dim: int
    every_row: bool = False


JOBS = (
    Job(1_000, 20, 3, every_row=True),
    Job(1_000, 20, 4, every_row=True),
    Job(10_000, 20, 3, every_row=True),
    Job(100_000, 10, 2),
    Job(100_000, 10, 3),
)


def paired_normals(job: Job) -> np.ndarray:
    """Columns correlate 0.9 in pairs, and row 0 goes against the first pair."""
    points = np.random.default_rng(0).normal(size=(job.rows, job.columns))
    points[:, 1::2] = 0.9 * points[:, ::2] + np.sqrt(1 - 0.9**2) * points[:, 1::2]
    points[0, :2] = 1.5, -1.5
    return points


def in_bandwidths(points: np.ndarray) -> np.ndarray:
    low, high = np.quantile(points, [0.25, 0.75], axis=0)
    spreads = np.minimum(points.std(axis=0, ddof=1), (high - low) / 1.34)
    return points / (1.06 * spreads * len(points) ** -0.2)


def peer_seconds(scaled: np.ndarray, max_dim: int) -> float:
    (rows, columns), rng, seconds = scaled.shape, np.random.default_rng(0), 0.0
    scored = min(rows, PAIRS_PER_SUBSPACE // rows)
    for size in range(1, max_dim + 1):
        for _ in range(SUBSPACES_PER_SIZE):
            points = scaled[:, rng.choice(columns, size, replace=False)]
            fitting, model = timed(partial(KernelDensity().fit, points), repeats=1)
            scoring, _ = timed(partial(model.score_samples, points[-scored:]), repeats=1)
            seconds += (fitting + scoring * rows / scored) * comb(columns, size)
    return seconds / SUBSPACES_PER_SIZE


def check(scaled: np.ndarray, aspect: Aspect) -> None:
    """The rank and Z-score must be those of the baseline's densities."""
    points = scaled[:, aspect.columns]
    own_term = 1 / (len(points) * np.sqrt(2 * np.pi) ** len(aspect.columns))
    densities = np.exp(KernelDensity().fit(points).score_samples(points)) / own_term - 1
    own = densities[aspect.row]
    assert np.sum(densities < own - 1e-6) < aspect.rank <= np.sum(densities < own + 1e-6)
    np.testing.assert_allclose(
        aspect.z, (own - densities.mean()) / densities.std(ddof=1), atol=1e-5
    )


def peak_memory() -> str:
    # getrusage would count the parent's memory at the fork as well.
    status = Path("/proc/self/status")
    found = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return f"; peak {int(found[1]) / 1024:,.0f} MB" if found else ""


def search(
    points: np.ndarray, rows: list[int], score: str, max_dim: int
) -> tuple[float, Aspects, str]:
    top = None if score == "rank" else 10 if len(rows) == 1 else 1
    work = partial(find_aspects, points, rows, score=score, max_dim=max_dim, top=top)
    seconds, answer = timed(work, repeats=1)
    if seconds < 2:  # The first call also loads the kernels.
        seconds, answer = timed(work, repeats=2)
    return seconds, answer, peak_memory()


def compare(job: Job) -> Iterator[Timing]:
    points = paired_normals(job)
    scaled, by_norm = in_bandwidths(points), np.argsort(np.linalg.norm(points, axis=1)).tolist()
    theirs = peer_seconds(scaled, job.max_dim)
    # The rank's cuts depend on the row, and work least for a central one. Z has no cuts.
    questions = {
        ("z", "an outlier"): [0],
        ("rank", "an outlier"): [0],
        ("rank", "a typical row"): [by_norm[job.rows // 2]],
        ("rank", "the central row"): [by_norm[0]],
    }
    if job.every_row:
        questions |= {(score, "every row"): list(range(job.rows)) for score in ("z", "rank")}
    # A process of its own gives each job its own peak, which is the highest so far.
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        for (score, name), rows in questions.items():
            ours, answer, peak = process.submit(search, points, rows, score, job.max_dim).result()
            if score == "rank" and rows[0] == 0:
                assert any({0, 1} <= set(each.columns) for each in answer.found if each.row == 0)
            if job.rows <= 1_000:
                check(scaled, answer.found[-1])
            yield Timing(
                f"aspects of {name} by {score}, {job.rows:,} rows, up to {job.max_dim} of "
                f"{job.columns} columns{', approximate' * bool(answer.approximations)}{peak}",
                ours,
                "KernelDensity, scaled from a sample",
                theirs,
            )


def aspects(data: Path | None) -> Iterator[Timing]:
    for job in JOBS:
        yield from compare(job)
