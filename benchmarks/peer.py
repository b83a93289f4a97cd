"""Calling pysubgroup, the fastest peer, which `make bench` installs in `.venv-peer`."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pandas as pd

PYTHON = Path(__file__).parents[1] / ".venv-peer/bin/python"
SCRIPT = Path(__file__).with_name("peer_script.py")


class PeerResult(NamedTuple):
    seconds: float
    """Of the fastest search alone: without start-up, reading or compiling."""
    wracc: list[float]
    predicates: list[str]


def peer_search(table: pd.DataFrame, top: int, min_support: float, repeats: int = 1) -> PeerResult:
    [found] = peer_searches(table.drop(columns="y"), [table.y], top, min_support, repeats)
    return found


def peer_searches(
    columns: pd.DataFrame,
    targets: Sequence[pd.Series],
    top: int,
    min_support: float,
    repeats: int = 1,
    *,
    thresholds: bool = False,
    beam: bool = False,
) -> list[PeerResult]:
    """One search per target, all in one process.

    `thresholds` take the place of single bins, and a `beam` that of the exhaustive search.
    """
    settings = {"top": top, "min_support": min_support, "repeats": repeats}
    with TemporaryDirectory() as folder:
        columns.to_csv(f"{folder}/columns.csv", index=False)
        pd.concat(targets, axis=1, ignore_index=True).to_csv(f"{folder}/targets.csv", index=False)
        job = json.dumps({"folder": folder, "thresholds": thresholds, "beam": beam, **settings})
        done = subprocess.run([PYTHON, SCRIPT, job], capture_output=True, text=True, check=True)
    return [PeerResult(**each) for each in json.loads(done.stdout.splitlines()[-1])]
