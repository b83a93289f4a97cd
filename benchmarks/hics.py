"""How well the first outlying aspect matches the planted one, on the HiCS sets.

The sets are those of Keller, Müller and Böhm (2012). `--data` holds `hics_010_0.csv` and so on,
and `hics_truth.csv`, which has a line per planted subspace: `dataset`, `row` and `columns`.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import explanet

SIZES, MAX_DIM = (10, 20, 30, 50, 100), 4


def jaccard(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other)


def planted(data: Path, name: str, header: pd.Index) -> dict[int, list[set[str]]]:
    truth = pd.read_csv(data / "hics_truth.csv", dtype={"columns": str})
    return {
        int(row): [{header[int(at)] for at in each.split()} for each in own["columns"]]
        for row, own in truth[truth.dataset == name].groupby("row")
    }


def figures(data: Path, size: int) -> list[str]:
    name = f"hics_{size:03}_0"
    table = pd.read_csv(data / f"{name}.csv")
    truth = planted(data, name, table.columns)
    answers = explanet.outlying_aspects(table, list(truth), max_dim=MAX_DIM, top=1)
    # A row that was planted twice is held against the nearer of its subspaces.
    overlaps = np.array(
        [
            max(jaccard(set(columns), each) for each in truth[row])
            for row, columns in zip(answers.row, answers["columns"], strict=True)
        ]
    )
    within_reach = np.mean([min(map(len, own)) <= MAX_DIM for own in truth.values()])
    return [
        *(str(size), str(len(truth)), f"{overlaps.mean():.3f}", f"{np.mean(overlaps == 1):.0%}"),
        *(f"{within_reach:.0%}", "approximate" if answers.approximate.any() else "exact"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=SIZES, help="numbers of columns")
    parser.add_argument("--data", type=Path, required=True, help="the folder of the HiCS sets")
    arguments = parser.parse_args()
    print(
        f"| Columns | Outliers | Mean Jaccard | Found as planted | Planted in up to {MAX_DIM} "
        "columns | Search |\n|--:|--:|--:|--:|--:|---|"
    )
    for size in arguments.sizes:
        print(f"| {' | '.join(figures(arguments.data, size))} |", flush=True)


if __name__ == "__main__":
    main()
