"""Our time beside a baseline's, on the same work in one run. Each answer is checked as well."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np

import explanet
from benchmarks import datasets
from benchmarks.aspects import aspects
from benchmarks.contrast import contrast
from benchmarks.peer import peer_search
from benchmarks.timing import Timing, timed
from explanet.model.metric import Scale
from explanet.network.pair_sums import PairSums


def search(data: Path | None) -> Iterator[Timing]:
    for name, table in [datasets.flights(), *datasets.public(data, "adult", "mushroom")]:
        binned = datasets.in_bins(table)
        for support in (0.1, 0.01):
            peer = peer_search(binned, 5_000, support, repeats=3)
            mine = partial(explanet.mine, binned, "y", top=5_000, conditions="equality")
            seconds, found = timed(partial(mine, min_support=support))
            np.testing.assert_allclose(
                found.wracc, [each for each in peer.wracc if each > 1e-9], rtol=1e-6
            )
            yield Timing(
                f"`mine`, {name}, {support:.0%} support", seconds, "pysubgroup", peer.seconds
            )


def main_job(data: Path | None) -> Iterator[Timing]:
    table = datasets.flights().table
    peer = peer_search(datasets.in_bins(table), 5_000, 0.01, repeats=3)
    seconds, _ = timed(lambda: explanet.explain(table, "y"))
    yield Timing("default `explain`, flights", seconds, "pysubgroup's search alone", peer.seconds)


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


def kernel_sums(conditions: np.ndarray, members: np.ndarray, y: np.ndarray) -> np.ndarray:
    padded = np.pad(conditions, ((0, 0), (0, -len(y) % 64)))
    bitmaps = np.packbits(padded, axis=1, bitorder="little").view(np.uint64)
    scale, sums = Scale.spanning(y.min(), y.max(), len(y)), PairSums(len(members))
    sums.add(bitmaps, members, scale.units(y))
    overlaps, totals = sums.block(0, len(members))
    return totals * scale.unit + overlaps * scale.origin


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
            ours, sums = timed(partial(kernel_sums, conditions, members, y), repeats=2)
            np.testing.assert_allclose(sums, expected, rtol=1e-9)
            yield Timing(
                f"pair sums, 5,000 subgroups, {rows:,} rows, {kind}", ours, "NumPy product", theirs
            )


BENCHMARKS = {each.__name__: each for each in (search, main_job, pair_sums, aspects, contrast)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help=f"any of {', '.join(BENCHMARKS)}")
    parser.add_argument("--data", type=Path, help="a folder of public tables")
    arguments = parser.parse_args()
    print("| Work | explanet, s | Baseline | Baseline, s | Times faster |\n|---|--:|---|--:|--:|")
    for name in arguments.only or BENCHMARKS:
        for work, ours, baseline, theirs in BENCHMARKS[name](arguments.data):
            print(
                f"| {work} | {ours:.3g} | {baseline} | {theirs:.3g} | {theirs / ours:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
