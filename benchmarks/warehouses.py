"""Time reading from and publishing to PostgreSQL and SQLite: `python -m benchmarks.warehouses`.

Each step runs in a process of its own, so that its peak memory is its own.
"""

import argparse
import multiprocessing
import re
import sqlite3
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

from explanet.model.reading import ReadOptions
from explanet.sources import open_table, stamp
from explanet.workspace.publishing import publish
from tests.postgres import find_programs, running_cluster

POSTGRES_SQL = """
    CREATE TABLE orders AS SELECT
        i AS id, (random() * 50)::int AS store, random() AS score, random() < 0.1 AS returned,
        (random() * 500)::numeric(10, 2) AS price, 'region ' || i % 12 AS region,
        md5(i::text) AS reference, date '2024-01-01' + i % 700 AS day,
        timestamptz '2024-01-01' + i * interval '7 seconds' AS placed_at, random() AS margin
    FROM generate_series(1, {rows}) AS i
"""
SQLITE_SQL = """
    CREATE TABLE orders AS
    WITH RECURSIVE numbers(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM numbers LIMIT {rows})
    SELECT
        i AS id, random() % 50 AS store, random() / 1e19 AS score, i % 10 = 0 AS returned,
        i % 50000 / 100.0 AS price, 'region ' || (i % 12) AS region,
        hex(randomblob(16)) AS reference, date('2024-01-01', (i % 700) || ' days') AS day,
        datetime(1704067200 + i * 7, 'unixepoch') AS placed_at, random() / 1e19 AS margin
    FROM numbers
"""


def save_result(file: Path, subgroups: int) -> int:
    """A result whose subgroups overlap and lean the same way, so that most pairs are edges."""
    import numpy as np
    import pandas as pd

    import explanet

    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((20_000, 2)), columns=["amount", "days_since_order"])
    frame["y"] = frame.sum(axis=1) + random.normal(size=len(frame))
    bounds = random.uniform(0.2, 0.8, (subgroups, 2))
    predicates = [f"amount > {a:.4f} AND days_since_order > {b:.4f}" for a, b in bounds]
    result = explanet.explain(frame, target="y", subgroups=predicates)
    result.save(file)
    return int(result.sql("SELECT count(*) AS edges FROM edges")["edges"][0])


def measure(step, *arguments) -> tuple[float, int]:
    start = time.perf_counter()
    step(*arguments)
    seconds = time.perf_counter() - start
    return seconds, int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def report(label: str, rows: int, step, *arguments) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        seconds, kilobytes = process.submit(measure, step, *arguments).result()
    figures = f"{rows:,} | {seconds:.1f} | {rows / seconds:,.0f} | {kilobytes / 1024:.0f}"
    print(f"| {label} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[2_000_000, 6_000_000])
    sizes = parser.parse_args().rows
    options = ReadOptions(table="orders")
    print("| Step | Rows | Seconds | Rows/s | Peak MB |\n|---|---|---|---|---|")
    with running_cluster(find_programs()) as postgres, tempfile.TemporaryDirectory() as name:
        snapshot, result, sqlite = (Path(name, f) for f in ("s.parquet", "r.duckdb", "t.sqlite"))
        for rows in sizes:
            postgres.execute("DROP TABLE IF EXISTS orders;" + POSTGRES_SQL.format(rows=rows))
            postgres.execute("VACUUM orders")
            report("Read PostgreSQL", rows, open_table, postgres.url, options, snapshot)
            report("Stamp PostgreSQL", rows, stamp, postgres.url, options)
        with closing(sqlite3.connect(sqlite)) as connection:
            connection.execute(SQLITE_SQL.format(rows=sizes[0]))
        report("Read SQLite", sizes[0], open_table, f"sqlite:///{sqlite}", options, snapshot)

        edges = save_result(result, subgroups=1_000)
        for label, url in [
            ("Publish to PostgreSQL, first time", postgres.url),
            ("Publish to PostgreSQL again", postgres.url),
            ("Publish to SQLite", f"sqlite:///{sqlite}"),
        ]:
            report(label, edges, publish, result, url, "orders", "benchmark")
        for label, condition in [("one explainer", "explainer_id = 1"), ("all", "TRUE")]:
            asked = f"SELECT max(explained_away) FROM orders.explanations WHERE {condition}"
            report(f"Query `explanations`, {label}", edges, postgres.execute, asked)


if __name__ == "__main__":
    main()
