"""Contrast subspaces beside scikit-learn's KernelDensity, fitted once per subspace and class."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.neighbors import KernelDensity

from benchmarks.timing import Timing, timed
from explanet.subspaces.contrast import find_contrasts

DELTA = 0.001


def peer_log_likelihood(rows: np.ndarray, query: np.ndarray, sds: np.ndarray) -> float:
    count, size = rows.shape
    bandwidth = np.sqrt(np.mean(sds**2)) * (4 / ((size + 2) * count)) ** (1 / (size + 4))
    log_density = KernelDensity(bandwidth=bandwidth).fit(rows).score_samples([query])[0]
    # The paper divides by sqrt(2 pi) h once, and a density once per column.
    return log_density + (size - 1) * np.log(np.sqrt(2 * np.pi) * bandwidth)


def peer_search(
    like: np.ndarray, unlike: np.ndarray, query: np.ndarray, subspaces: Sequence[tuple[int, ...]]
) -> list[float]:
    """The log-likelihoods under `like`. The other class is skipped where that is below delta."""
    like_sds, unlike_sds = like.std(axis=0, ddof=1), unlike.std(axis=0, ddof=1)
    logs = []
    for columns in map(list, subspaces):
        logs.append(peer_log_likelihood(like[:, columns], query[columns], like_sds[columns]))
        if logs[-1] >= np.log(DELTA):
            peer_log_likelihood(unlike[:, columns], query[columns], unlike_sds[columns])
    return logs


def compare(name: str, case: tuple[np.ndarray, ...], max_dim: int, sampled: int) -> Timing:
    rules = {"top": 10, "delta": DELTA, "standardise": True, "normaliser": "paper", "exact": True}
    ours, (found, _) = timed(partial(find_contrasts, *case, max_dim=max_dim, **rules), repeats=5)

    pooled = np.vstack(case[:2]).std(axis=0, ddof=1)
    peer = partial(peer_search, *(each / pooled for each in case))
    np.testing.assert_allclose(
        peer([each.columns for each in found]), [each.log_like for each in found], atol=1e-6
    )
    every = [s for size in range(max_dim) for s in combinations(range(len(pooled)), size + 1)]
    sample = [every[i] for i in np.random.default_rng(0).choice(len(every), sampled, replace=False)]
    seconds, _ = timed(partial(peer, sample), repeats=1)
    return Timing(
        f"contrast subspaces, {name}, up to {max_dim} of {len(pooled)} columns",
        ours,
        f"KernelDensity, scaled from {sampled:,} subspaces",
        seconds * len(every) / sampled,
    )


def contrast(data: Path | None) -> Iterator[Timing]:
    tumours, kinds = load_breast_cancer(return_X_y=True)
    first_tumour = tumours[kinds == kinds[0]][1:], tumours[kinds != kinds[0]], tumours[0]
    for max_dim in (4, 5):
        yield compare("WDBC", first_tumour, max_dim, sampled=1_000)
    rows = np.random.default_rng(0).normal(size=(100_001, 12))
    yield compare("100,000 rows", (rows[1:50_001], rows[50_001:] + 0.5, rows[0]), 12, sampled=40)
