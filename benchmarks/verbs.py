"""The seconds that each verb takes on tables of several shapes, in Python, SQL and the shell."""

import argparse
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd

import explanet
from benchmarks import datasets
from benchmarks.datasets import Dataset
from benchmarks.timing import run_process, timed


def shop(rows: int = 1_000_000) -> Dataset:
    """Many levels, timestamps and a rare event."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            name: np.char.add(name[0], (rng.zipf(1.2, rows) % levels).astype(str))
            for name, levels in {"product": 50_000, "city": 2_000, "seller": 300, "app": 4}.items()
        }
    ).assign(
        price=rng.lognormal(3, 1, rows).round(2),
        placed=pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 7e7, rows), "s"),
    )
    chance = 0.01 + 0.04 * (table.seller == "s3") + 0.03 * (table.placed.dt.hour < 5)
    return Dataset("shop", table.assign(y=rng.random(rows) < chance))


def verbs(table: pd.DataFrame, folder: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    csv, saved = folder / "rows.csv", folder / "result.duckdb"
    table.to_csv(csv, index=False)
    result = explanet.explain(table, "y")
    last = len(result.subgroups)

    def shell(*arguments: object) -> Callable[[], object]:
        return lambda: run_process([sys.executable, "-m", "explanet", *arguments])

    def sql(query: str) -> Callable[[], object]:
        return lambda: duckdb.connect(saved, read_only=True).sql(query).to_arrow_table()

    yield "`explain`", lambda: explanet.explain(table, "y")
    yield "`inspect`", lambda: explanet.inspect(table)
    yield "`intervene`", lambda: result.intervene(last, by=1)
    yield "`explainers`", lambda: result.explainers(last)
    yield "`rank`", lambda: result.rank(alpha=0.85)
    yield "`seeds`", lambda: result.seeds(k=10)
    yield "`outlying_aspects`, one row", lambda: result.outlying_aspects(17, max_dim=2)
    yield "`report`", result.report
    yield "`save`", lambda: result.save(saved)
    yield "`load`", lambda: explanet.load(saved)
    yield "SQL: `drivers`", sql("FROM drivers")
    yield "SQL: `look_alikes`", sql("FROM look_alikes")
    yield "SQL: top of `explanations`", sql("FROM explanations ORDER BY z DESC LIMIT 9")
    yield "shell: `explain` a CSV file", shell("explain", csv, "--target", "y")
    yield "shell: `show`", shell("show", saved)
    yield "shell: `--help`", shell("--help")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of public tables")
    public = datasets.public(parser.parse_args().data, "wages_cps85", "ames_housing", "adult")
    columns = {}
    for name, table in [*public, datasets.flights(), shop()]:
        with TemporaryDirectory() as folder:
            seconds = {verb: timed(work, 2)[0] for verb, work in verbs(table, Path(folder))}
        columns[f"{name}, {len(table):,} by {table.shape[1] - 1}"] = seconds
    print(f"| Seconds | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for verb, row in pd.DataFrame(columns).iterrows():
        print(f"| {verb} | {' | '.join(f'{each:.2f}' for each in row)} |")


if __name__ == "__main__":
    main()
