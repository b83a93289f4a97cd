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
    if data and (file := data / "telco_churn.csv").exists():
        ours = [sys.executable, "-m", "explanet", "explain", file, "--target", "Churn"]
        theirs = [PYTHON, Path(__file__).with_name("peer_churn.py"), file]
        rounds = [(run_process(ours).seconds, run_process(theirs).seconds) for _ in range(7)]
        seconds, peer = np.min(rounds, axis=0)
        yield Timing("`explanet explain`, Telco, whole process", seconds, "pysubgroup script", peer)
