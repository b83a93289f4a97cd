"""A real Dask scheduler and worker processes, on the loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Client

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@dataclass
class Cluster:
    folder: str
    processes: ExitStack
    address: str = ""
    scheduler: subprocess.Popen | None = None
    workers: list[subprocess.Popen] = field(default_factory=list)

    def start(self, *arguments):
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *_LOOPBACK],
            cwd=self.folder,
            env=os.environ | {"DASK_TEMPORARY_DIRECTORY": self.folder},
            stderr=subprocess.DEVNULL,
        )
        self.processes.enter_context(process)
        self.processes.callback(process.kill)
        return process

    def fill_to(self, count):
        self.workers = [each for each in self.workers if each.poll() is None]
        while len(self.workers) < count:
            self.workers.append(self.start("worker", self.address, "--no-nanny", "--nthreads", "1"))
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=120)


@contextmanager
def running_scheduler():
    with TemporaryDirectory() as folder, ExitStack() as processes:
        cluster, file = Cluster(folder, processes), Path(folder) / "scheduler.json"
        cluster.scheduler = cluster.start("scheduler", "--port", "0", "--scheduler-file", file)
        while not (file.exists() and file.read_text().endswith("}")):
            assert cluster.scheduler.poll() is None
            time.sleep(0.05)
        cluster.address = json.loads(file.read_text())["address"]
        yield cluster
