"""Our own experiments: do the default drivers find what is there, and nothing else?"""

from collections.abc import Iterator
from itertools import cycle, product
from typing import get_args

import pandas as pd
from numpy.random import default_rng

import explanet
from benchmarks import datasets
from benchmarks.experiment import Setup, markdown
from benchmarks.peer import peer_searches
from benchmarks.planted import FINDINGS_READ, MATCHING_OVERLAP, Kind, jaccard, plant, score
from benchmarks.published import decoy_free
from explanet.evaluation import bayesian_chains, membership
from explanet.model.options import ExplainOptions

TABLES = [
    "telco_churn", "adult", "hotel_bookings_subset", "bank_additional", "mushroom", "abalone",
]  # fmt: skip
# In 1,000 rows the weakest rule is often too faint to be significant, so it is reported apart.
SMALL_TABLE = "credit_g"
FLIGHT_ROWS = 20_000
DEFAULT_SUPPORT = ExplainOptions.model_fields["min_support"].default

NOISES = {
    "normal": lambda rng, rows: rng.standard_normal(rows),
    "log-normal, sigma 1.5": lambda rng, rows: rng.lognormal(0, 1.5, rows),
    "1% event": lambda rng, rows: rng.random(rows) < 0.01,
}


def planted(setup: Setup) -> Iterator[str]:
    for kind in get_args(Kind):
        seeds = setup.seeds(0.5)
        scores = {name: _planted_scores(table, kind, seeds) for name, table in _tables(setup)}
        summary = pd.DataFrame(scores).T
        is_small = summary.index == SMALL_TABLE
        overall = summary[~is_small].mean().to_frame("**mean of the above**").T
        rows = pd.concat([summary[~is_small], overall, summary[is_small]]).rename_axis("table")
        yield markdown(f"Planted rules, {kind} target, {len(seeds)} runs per table", rows)


def noise(setup: Setup) -> Iterator[str]:
    tables, seeds = _tables(setup), setup.seeds(10)
    alarms = dict.fromkeys(NOISES, 0)
    for name, (seed, (_, table)) in product(NOISES, zip(seeds, cycle(tables))):
        y = NOISES[name](default_rng(seed), len(table))
        alarms[name] += bool(_drivers(table.assign(y=y)))
    counts = pd.DataFrame({"runs with a driver": alarms, "runs": len(seeds)})
    shares = counts.assign(share=counts["runs with a driver"] / len(seeds))
    yield markdown("Pure noise", shares.rename_axis("target"), decimals=3)


def decoys(setup: Setup) -> Iterator[str]:
    is_free, is_named, is_matched = [], [], []
    for seed in setup.seeds():
        model = bayesian_chains(5, 5, 5, seed=seed)
        drivers = _drivers(model.table)
        covers = membership(model.table, drivers)
        is_free += decoy_free(model, pd.Series(drivers, dtype="str")).tolist()
        for step in model.last_steps:
            fired = model.table[step].to_numpy()
            is_named.append(any(fired[rows].all() for rows in covers))
            is_matched.append(any(jaccard(fired, rows) >= MATCHING_OVERLAP for rows in covers))
    outcomes = {
        "drivers free of decoys": is_free,
        "last steps that a driver requires": is_named,
        "last steps whose rows a driver matches": is_matched,
    }
    counts = pd.DataFrame(
        [(name, sum(each), len(each)) for name, each in outcomes.items()],
        columns=["measure", "count", "of"],
    ).set_index("measure")
    yield markdown("Drivers on BN(5,5,5)", counts.assign(share=counts["count"] / counts["of"]))


def _tables(setup: Setup) -> list[datasets.Dataset]:
    name, flights = datasets.flights()
    sample = flights.sample(FLIGHT_ROWS, random_state=setup.first_seed, ignore_index=True)
    return [datasets.Dataset(name, sample), *datasets.public(setup.data, *TABLES, SMALL_TABLE)]


def _drivers(table: pd.DataFrame) -> list[str]:
    return explanet.explain(table, "y").drivers.predicate.tolist()


def _planted_scores(table: pd.DataFrame, kind: Kind, seeds: range) -> pd.Series:
    cases = [plant(table, seed, kind) for seed in seeds]
    targets = [case.table.y for case in cases]
    # The rules have thresholds, which the peer's default of single bins could not match. With
    # thresholds, its exhaustive search takes too long for hundreds of runs.
    peers = peer_searches(
        table.drop(columns="y"), targets, FINDINGS_READ, DEFAULT_SUPPORT, thresholds=True, beam=True
    )
    scores = [
        (*score(case, _drivers(case.table)), *score(case, peer.predicates))
        for case, peer in zip(cases, peers, strict=True)
    ]
    figures = ["recall", "precision", "pysubgroup's recall", "pysubgroup's precision"]
    return pd.DataFrame(scores, columns=figures).mean()
