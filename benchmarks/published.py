"""The experiments in section 6 of the paper, with our drivers as one more method."""

from collections.abc import Iterator
from itertools import cycle

import pandas as pd
from pandas.api.typing import DataFrameGroupBy, SeriesGroupBy
from sklearn.metrics import roc_auc_score

import explanet
from benchmarks import datasets, plots
from benchmarks.experiment import Setup, markdown
from explanet.evaluation import (
    Chains,
    bayesian_chains,
    latent_cause,
    membership,
    pattern_set_scores,
)

MODELS = [(2, 2, 2), (3, 6, 3), (5, 5, 5)]
RANKED_MODELS = MODELS[1:]
ALPHAS = [step / 10 for step in range(11)]
PAPER_METHODS = ["pagerank", "seeds", "wracc", "nracc", "gap", "greedy-wracc"]
PAPER_TABLES = ["abalone", "credit_g", "mushroom", "redwine", "wages_cps85"]
SET_SIZE = 20
CHAINS_SUPPORT, TABLES_SUPPORT = 0.01, 0.1

Runs = dict[tuple[str, int], pd.DataFrame | pd.Series]
"""Figures by method, for each model or table and each seed."""


def chains(setup: Setup) -> Iterator[str]:
    """Both experiments on Bayesian chains, which share their networks."""
    aucs, sets = {}, {}
    for shape in MODELS:
        for seed in setup.seeds():
            model, run = bayesian_chains(*shape, seed=seed), ("BN({},{},{})".format(*shape), seed)
            network, answers = _answers(model.table, CHAINS_SUPPORT)
            precision = {name: decoy_free(model, each).mean() for name, each in answers.items()}
            sets[run] = _set_scores(model.table, answers).assign(precision=pd.Series(precision))
            if shape in RANKED_MODELS:
                aucs[run] = _aucs(model, network)

    rankings = _grouped(aucs, "data", "method")
    means, deviations = _by_data(rankings.mean()), _by_data(rankings.std())
    plots.auc_against_alpha(means, deviations, ALPHAS, setup.images / "auc.png")
    yield markdown(
        "AUC, mean ± sd", means.map("{:.3f}".format) + deviations.map(" ± {:.3f}".format)
    )

    scores = _grouped(sets, "data", "method").mean()
    plots.precision_against_score(scores, setup.images / "sets.png")
    yield _sets_markdown("Sets on Bayesian chains", scores)


def latent(setup: Setup) -> Iterator[str]:
    sets = {}
    tables = cycle(datasets.public(setup.data, *PAPER_TABLES))
    for seed, (name, table) in zip(setup.seeds(), tables, strict=False):
        model = latent_cause(table, count=SET_SIZE, min_support=TABLES_SUPPORT, seed=seed)
        _, answers = _answers(model.table, TABLES_SUPPORT)
        correct = {rows.tobytes() for rows in membership(table, model.correct)}
        precision = {
            method: pd.Series(
                [rows.tobytes() in correct for rows in membership(table, each)]
            ).mean()
            for method, each in answers.items()
        }
        sets[name, seed] = _set_scores(model.table, answers).assign(precision=pd.Series(precision))
    if sets:
        yield from _overall_and_by_table("Latent cause", sets, "precision")


def tables(setup: Setup) -> Iterator[str]:
    sets, candidates = {}, {}
    for name, table in datasets.public(setup.data, *PAPER_TABLES):
        network, answers = _answers(table, TABLES_SUPPORT)
        sets[name, 0] = _set_scores(table, answers)
        candidates[name] = {"rows": len(table), "candidates": len(network.subgroups)}
    if sets:
        yield markdown("Public tables", pd.DataFrame(candidates).T.rename_axis("table"))
        yield from _overall_and_by_table("Public tables", sets, "score")


def decoy_free(model: Chains, predicates: pd.Series) -> pd.Series:
    """Which predicates name no decoy."""
    return ~predicates.str.contains("|".join(f'"{decoy}"' for decoy in model.decoys))


def _answers(table: pd.DataFrame, support: float) -> tuple[explanet.Result, dict[str, pd.Series]]:
    """The paper's network, and the predicates that each method picks."""
    network = explanet.explain(table, "y", preset="paper", min_support=support, k=SET_SIZE)
    answers = {method: network.findings(method, SET_SIZE).predicate for method in PAPER_METHODS}
    drivers = explanet.explain(table, "y", min_support=support).drivers
    return network, answers | {"drivers": drivers.predicate[:SET_SIZE]}


def _aucs(model: Chains, network: explanet.Result) -> pd.Series:
    """How well each ranking puts the subgroups without decoys first."""

    def auc(subgroups: pd.DataFrame, score: str) -> float:
        return roc_auc_score(decoy_free(model, subgroups.predicate), subgroups[score])

    walks = {f"PageRank, alpha {at}": auc(network.rank(alpha=at), "pagerank") for at in ALPHAS}
    plain = {name: auc(network.subgroups, name.lower()) for name in ("WRAcc", "NRAcc")}
    return pd.Series(walks | plain)


def _set_scores(table: pd.DataFrame, answers: dict[str, pd.Series]) -> pd.DataFrame:
    scores = pattern_set_scores(table, "y", answers)
    scores.insert(0, "subgroups", [len(each) for each in answers.values()])
    return scores


def _grouped(runs: Runs, *levels: str) -> DataFrameGroupBy | SeriesGroupBy:
    return pd.concat(runs, names=["data", "seed", "method"]).groupby([*levels], sort=False)


def _by_data(figures: pd.Series) -> pd.DataFrame:
    """A row per method and a column per model or table, both in the order of the runs."""
    return figures.unstack("data").loc[figures.index.unique("method"), figures.index.unique("data")]


def _sets_markdown(title: str, means: pd.DataFrame) -> str:
    counts = {"subgroups": "{:.3g}", "size": "{:,.0f}"}
    return markdown(
        title, means.assign(**{name: means[name].map(form.format) for name, form in counts.items()})
    )


def _overall_and_by_table(title: str, sets: Runs, figure: str) -> Iterator[str]:
    yield _sets_markdown(f"{title}: averages", _grouped(sets, "method").mean())
    by_table = _by_data(_grouped(sets, "data", "method")[figure].mean())
    yield markdown(f"{title}: {figure} by table", by_table)
