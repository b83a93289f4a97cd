"""Calling pysubgroup, the fastest peer, which `make bench` installs in `.venv-peer`."""

import json
import subprocess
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
    with TemporaryDirectory() as folder:
        table.to_csv(f"{folder}/table.csv", index=False)
        arguments = [f"{folder}/table.csv", top, min_support, repeats]
        done = subprocess.run(
            [PYTHON, SCRIPT, *map(str, arguments)], capture_output=True, text=True, check=True
        )
    return PeerResult(**json.loads(done.stdout.splitlines()[-1]))
