"""Time the service on loopback: `python -m benchmarks.service`.

First each verb by one client, beside the same local call. Then many clients read while the source
changes and is refreshed again and again. An error or a mixed version makes the run fail.
"""

import argparse
import re
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from threading import Event

import httpx
import numpy as np

import explanet
from benchmarks.datasets import flights
from tests.service.orders import orders
from tests.serving import Server, children, serving

# Run n of "orders" has FIRST_ROWS + n rows, so every answer shows which run its figures are from.
FIRST_ROWS = 2_000
SIZES_SQL = """
    SELECT DISTINCT round(size / share), (SELECT max(run_id) FROM orders.history)
    FROM orders.subgroups
"""


def time_verbs(server: Server, repeats: int) -> None:
    result, home = server.workspace.result("flights"), server.workspace
    removal = {"subgroup": "origin = 'EWR'", "by": "carrier = 'EV'"}
    query = "FROM flights.look_alikes LIMIT 100"
    print("| Verb | HTTP, first (ms) | HTTP (ms) | Local (ms) |\n|---|---|---|---|")
    with server.http() as http:

        def get(route: str) -> Callable[[], object]:
            return lambda: _body(http.get(f"/api/analyses/flights/{route}"))

        def post(route: str, body: object) -> Callable[[], object]:
            return lambda: _body(http.post(f"/api/{route}", json=body))

        for verb, remote, local in [
            ("subgroups", get("results/subgroups?limit=100000"), lambda: result.subgroups),
            ("drivers", get("results/drivers"), lambda: result.drivers),
            ("rank", get("rank?limit=100000"), result.rank),
            ("seeds", get("seeds"), result.seeds),
            (
                "intervene",
                post("analyses/flights/interventions", removal),
                lambda: result.intervene(**removal),
            ),
            ("sql", post("sql", {"query": query}), lambda: home.sql(query)),
            (
                "outlying aspects",
                post("analyses/flights/aspects", {"row": 0}),
                lambda: result.outlying_aspects(0),
            ),
        ]:
            (first, served), (_, direct) = (_times(each, repeats) for each in (remote, local))
            print(f"| {verb} | {first:,.0f} | {served:,.1f} | {direct:,.1f} |", flush=True)


def _times(work: Callable[[], object], repeats: int) -> tuple[float, float]:
    """In milliseconds: the first call, and the median of those after it."""
    times = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return times[0], statistics.median(times[1:])


def _body(response: httpx.Response) -> dict:
    return response.raise_for_status().json()


def _read_rows(http: httpx.Client, route: str) -> set[tuple[int, int]]:
    page = _body(http.get(f"/api/analyses/orders/{route}"))
    size, share = map(page["columns"].index, ("size", "share"))
    return {(round(row[size] / row[share]), page["run_id"]) for row in page["rows"]}


def _read_sql(http: httpx.Client) -> set[tuple[int, int]]:
    return set(map(tuple, _body(http.post("/api/sql", json={"query": SIZES_SQL}))["rows"]))


# Each gives the pairs of a table's rows and a run that its answer implies.
READS = {
    "drivers": lambda http: _read_rows(http, "results/drivers"),
    "subgroups": lambda http: _read_rows(http, "results/subgroups"),
    "rank": lambda http: _read_rows(http, "rank"),
    "sql": _read_sql,
}


class Load:
    def __init__(self, server: Server, pause: float) -> None:
        self._server, self._pause = server, pause
        self.is_over = Event()
        self.milliseconds: dict[str, list[float]] = defaultdict(list)
        self.runs_seen: set[int] = set()
        self.errors: list[str] = []
        self.mixed: list[str] = []

    def read(self, client: int) -> None:
        latest, random = 0, np.random.default_rng(client)
        with self._server.http() as http:
            for name, read in islice(cycle(READS.items()), client, None):
                if self.is_over.wait(random.uniform(0, 2 * self._pause)):
                    return
                start = time.perf_counter()
                try:
                    pairs = read(http)
                except httpx.HTTPError as error:
                    self.errors.append(f"{name}: {error!r:.200}")
                    continue
                self.milliseconds[name].append(1000 * (time.perf_counter() - start))
                run = max((run for _, run in pairs), default=0)
                if pairs != {(FIRST_ROWS + run, run)} or run < latest:
                    self.mixed.append(f"{name}: {pairs} after run {latest}")
                self.runs_seen.add(latest := run)


def run_load(server: Server, source: Path, clients: int, refreshes: int, pause: float) -> Load:
    load, began = Load(server, pause), time.perf_counter()
    print("\n| After refreshes | Server (MB) | Its workers (MB) |\n|---|---|---|")
    with ThreadPoolExecutor(clients) as threads, server.client() as writer:
        readers = [threads.submit(load.read, client) for client in range(clients)]
        try:
            for done in range(1, refreshes + 1):
                orders(done, FIRST_ROWS + 1 + done).to_parquet(source)
                assert writer.refresh("orders").run_id == 1 + done
                if done in (1, refreshes // 10, refreshes // 2, refreshes):
                    pid = server.process.pid
                    workers = sum(map(_megabytes, children(pid)))
                    print(f"| {done} | {_megabytes(pid):,.0f} | {workers:,.0f} |", flush=True)
        finally:
            load.is_over.set()
        for reader in readers:
            reader.result()
    seconds = time.perf_counter() - began

    print("\n| Read | Requests | p50 (ms) | p99 (ms) |\n|---|---|---|---|")
    everything = [each for times in load.milliseconds.values() for each in times]
    for name, times in [*sorted(load.milliseconds.items()), ("all", everything)]:
        p50, p99 = np.percentile(times, [50, 99])
        print(f"| {name} | {len(times):,} | {p50:,.0f} | {p99:,.0f} |")
    print(
        f"\n{clients} clients, {refreshes} refreshes, {seconds:,.0f} s, "
        f"{len(everything) / seconds:,.0f} requests/s, {len(load.runs_seen)} runs seen, "
        f"{len(load.errors)} errors, {len(load.mixed)} mixed versions."
    )
    return load


def _megabytes(pid: int) -> float:
    """Resident memory, with shared pages split among the processes that share them."""
    found = re.search(r"Pss:\s*(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
    return int(found[1]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--refreshes", type=int, default=200, help="0 skips the load run")
    parser.add_argument("--pause", type=float, default=0.5, help="mean seconds between two reads")
    parser.add_argument("--repeats", type=int, default=9, help="calls per verb; 0 skips the verbs")
    parser.add_argument("--rows", type=int, help="a sample of the flights for the verbs")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home, source = explanet.Workspace(Path(folder, "home")), Path(folder, "source.parquet")
        if asked.repeats:
            table = flights().table
            (table.sample(asked.rows, random_state=0) if asked.rows else table).to_parquet(source)
            home.add("flights", source, target="y")
            home.refresh("flights")
            with serving(home) as server:
                time_verbs(server, asked.repeats)
        if asked.refreshes:
            orders(0, FIRST_ROWS + 1).to_parquet(source := source.with_stem("orders"))
            home.add("orders", source, target="returned")
            home.refresh("orders")
            with serving(home) as server:
                load = run_load(server, source, asked.clients, asked.refreshes, asked.pause)
            if faults := Counter(load.errors + load.mixed):
                raise SystemExit("\n".join(f"{n} x {text}" for text, n in faults.most_common(10)))


if __name__ == "__main__":
    main()
