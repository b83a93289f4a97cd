"""The search and the main job, beside pysubgroup."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import explanet
from benchmarks import datasets
from benchmarks.peer import PYTHON, peer_search
from benchmarks.timing import Timing, run_process, timed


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


def whole_process(data: Path | None) -> Iterator[Timing]:
    """The peer uses Numba by default, but on a table this small it is quicker without."""
    if data and (file := data / "telco_churn.csv").exists():
        script = [PYTHON, Path(__file__).with_name("peer_churn.py"), file]
        explain = [sys.executable, "-m", "explanet", "explain", file, "--target", "Churn"]
        commands = explain, [*script, "--numba"], script
        rounds = [[run_process(each).seconds for each in commands] for _ in range(7)]
        ours, with_numba, without = np.min(rounds, axis=0)
        work = "`explanet explain`, Telco, whole process"
        yield Timing(work, ours, "pysubgroup script", with_numba)
        yield Timing(work, ours, "the same without Numba", without)
