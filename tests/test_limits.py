"""Past a limit, the command refuses, and needs little memory to do so."""

import resource
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from explanet.covers.parsing import MAX_LENGTH, MAX_NESTING
from explanet.model.options import MAX_CANDIDATES
from explanet.model.reading import MAX_COLUMNS


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("limits"), np.random.default_rng(0)
    for name, columns in {"narrow": 2, "wide": 500, "too-wide": MAX_COLUMNS * 10}.items():
        table = pd.DataFrame(rng.integers(0, 9, (200, columns))).add_prefix("x")
        table.to_csv(folder / f"{name}.csv", index=False)
    (folder / "many.txt").write_text("x1 > 1\n" * (MAX_CANDIDATES + 1))
    (folder / "long.txt").write_text("x1 > 1 OR " * MAX_LENGTH + "FALSE")
    with (folder / "huge.csv").open("w") as sparse:
        sparse.truncate(200_000_000)
    return folder


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        ("too-wide.csv", f"{MAX_COLUMNS:,}"),
        ("narrow.csv --depth 7", "6"),
        ("narrow.csv --max-candidates 20001", "20000"),
        ("narrow.csv --subgroups-file many.txt", "20000"),
        ("narrow.csv --subgroups-file long.txt", f"{MAX_LENGTH:,}"),
        (f"narrow.csv --where {'(' * 9_000}x1>1{')' * 9_000}", str(MAX_NESTING)),
        ("wide.csv --preset paper", "past its limit"),
        ("huge.csv --memory-limit 2GB", "there are 2.0"),
    ],
    ids=["columns", "depth", "candidates", "subgroups", "length", "nesting", "paper", "memory"],
)
def test_the_refusal_names_the_limit(folder, arguments, limit):
    command = [sys.executable, "-m", "explanet", "explain", "--target", "x0", *arguments.split()]
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, preexec_fn=cap_memory
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert limit in done.stderr
