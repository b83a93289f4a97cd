"""What the experiments on quality share: their settings, and the tables that they print."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd


class Setup(NamedTuple):
    data: Path | None
    images: Path
    first_seed: int
    runs: int

    def seeds(self, times: float = 1) -> range:
        """One seed per run. Experiments with cheap or dear runs take a multiple of `runs`."""
        return range(self.first_seed, self.first_seed + max(round(times * self.runs), 1))


def markdown(title: str, table: pd.DataFrame, decimals: int = 2) -> str:
    """The index as labels, then the figures."""

    def cell(value: object) -> str:
        if not isinstance(value, float):
            return str(value)
        return "" if pd.isna(value) else f"{value:,.{decimals}f}"

    flat = table.reset_index()
    header, *body = (
        f"| {' | '.join(map(cell, row))} |" for row in [flat.columns, *flat.itertuples(index=False)]
    )
    rule = "|" + "---|" * table.index.nlevels + "--:|" * table.shape[1]
    return "\n".join([f"### {title}", "", header, rule, *body, ""])
