"""The command line on Parquet files of 20 columns and many rows: its time and its peak memory."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.timing import Finished, Timing, run_process
from tests.clusters import running_scheduler

_LOOPBACK_BYTES = Path("/sys/class/net/lo/statistics/rx_bytes")
FILE_ROWS = 5_000_000
PLANTED = {"level_0 = 'v1' AND whole_0 >= 5": 1.0, "real_0 > 0.8": 0.6, "level_2 = 'v3'": 0.8}


def write_rows(folder: Path, rows: int) -> str:
    """Eight columns of levels, six of whole numbers, five of reals, and a real target."""

    def uniform(name: str) -> str:
        return f"(hash(hash(i, '{name}')) / 2 ^ 64)"

    levels = [
        f"'v' || floor({count} * {uniform(f'level_{at}')})::INTEGER AS level_{at}"
        for at, count in enumerate([3, 5, 8, 2, 12, 4, 30, 200])
    ]
    wholes = [
        f"floor({count} * {uniform(f'whole_{at}')})::INTEGER AS whole_{at}"
        for at, count in enumerate([10, 24, 100, 7, 365, 5_000])
    ]
    reals = [f"{uniform(f'real_{at}')} AS real_{at}" for at in range(5)]
    effects = " + ".join(f"{effect} * ({rule})::INTEGER" for rule, effect in PLANTED.items())
    y = f"{effects} - ln(1 - {uniform('y')}) AS y"
    folder.mkdir(exist_ok=True)
    duckdb.execute("SET enable_progress_bar = false")
    for start in range(0, rows, FILE_ROWS):
        numbers = f"range({start}, {min(start + FILE_ROWS, rows)}) AS numbers(i)"
        query = f"SELECT {', '.join([*levels, *wholes, *reals, y])} FROM {numbers}"
        duckdb.sql(query).to_parquet(str(folder / f"{start:010}.parquet"))
    return str(folder / "*.parquet")


def explain_rows(files: str, *flags: str) -> Finished:
    command = [sys.executable, "-m", "explanet", "explain", files, "--target", "y", "--json"]
    finished = run_process([*command, *flags])
    effects = sorted(each["effect"] for each in json.loads(finished.output)["findings"])
    if [round(each, 1) for each in effects] != sorted(PLANTED.values()):
        raise AssertionError(f"The planted rules were not found: {finished.output}")
    return finished


def growth(data: Path | None) -> Iterator[Timing]:
    with TemporaryDirectory() as folder:
        small, large = (write_rows(Path(folder, str(rows)), rows) for rows in (10**6, 10**7))
        tenth = min(explain_rows(small) for _ in range(2))
        whole = explain_rows(large)
    yield Timing(
        f"`explanet explain`, 10M rows, peak {whole.peak_bytes / 1e9:.2f} GB",
        whole.seconds,
        f"ten times 1M rows, peak {tenth.peak_bytes / 1e9:.2f} GB",
        10 * tenth.seconds,
    )


@contextmanager
def cluster_flags(workers: int) -> Iterator[list[str]]:
    if not workers:
        yield []
        return
    with running_scheduler() as cluster:
        cluster.fill_to(workers)
        before = int(_LOOPBACK_BYTES.read_text())
        yield ["--cluster", cluster.address]
        print(f"{(int(_LOOPBACK_BYTES.read_text()) - before) / 1e6:.0f} MB of traffic")


def main() -> None:
    parser = argparse.ArgumentParser(description=f"{__doc__} Other flags go to `explain`.")
    parser.add_argument("rows", type=int)
    parser.add_argument("--workers", type=int, default=0, help="Dask workers to start and use")
    arguments, flags = parser.parse_known_args()
    with TemporaryDirectory() as folder:
        files = write_rows(Path(folder), arguments.rows)
        size = sum(file.stat().st_size for file in Path(folder).iterdir())
        with cluster_flags(arguments.workers) as cluster:
            seconds, peak, _ = explain_rows(files, *flags, *cluster)
    print(f"{size / 1e9:.1f} GB of Parquet: {seconds:.0f} s, peak {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
