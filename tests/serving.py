"""A real `explanet serve` on loopback, for tests and benchmarks."""

import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import httpx

import explanet


@dataclass
class Server:
    workspace: explanet.Workspace
    process: subprocess.Popen
    url: str
    token: str
    log_file: Path

    def client(self, token=None):
        return explanet.connect(self.url, token or self.token)

    def http(self, token=None):
        headers = {"Authorization": f"Bearer {token or self.token}"}
        return httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)

    def events(self):
        lines = self.log_file.read_text().splitlines()
        return [json.loads(line) for line in lines if line.startswith("{")]


@contextmanager
def serving(workspace, *flags):
    log_file = workspace.path.with_name(f"{uuid4().hex}.log")
    command = [sys.executable, "-m", "explanet", "serve", "--workspace", workspace.path]
    with (
        log_file.open("w") as log,
        subprocess.Popen([*command, "--port", "0", *flags], stdout=log, stderr=log) as process,
    ):
        try:
            until(lambda: process.poll() is not None or '"started"' in log_file.read_text())
            assert process.poll() is None, log_file.read_text()
            url = re.search(r"http://[\d.:]+", log_file.read_text())[0]
            token = workspace.tokens.create(uuid4().hex, "write")
            yield Server(workspace, process, url, token, log_file)
        finally:
            process.terminate()


def until(condition, seconds=180):
    """The condition's first true value. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.02)
    return value


def children(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for each in lists for child in _text_or_nothing(each).split()]


def _text_or_nothing(file):
    try:
        return file.read_text()
    except OSError:
        return ""
