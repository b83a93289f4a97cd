"""A real PostgreSQL for the tests: a cluster of their own, on a free port of the loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

OWNER = "explanet"
# Roles that a test creates need a password, so that passwords can be tested.
ACCESS = f"host all {OWNER} 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
SETTINGS = {"listen_addresses": "127.0.0.1", "unix_socket_directories": "", "fsync": "off"}
START_SECONDS = 60


@dataclass(frozen=True)
class Database:
    programs: Path
    port: int
    name: str

    @property
    def url(self):
        """Both SQLAlchemy and libpq read it. It needs no password."""
        return f"postgresql://{OWNER}@127.0.0.1:{self.port}/{self.name}"

    def connect(self):
        """A psycopg connection in autocommit mode."""
        import psycopg

        return psycopg.connect(self.url, autocommit=True)

    def execute(self, sql, parameters=None):
        """Run statements, and return the rows of the last one."""
        with self.connect() as connection:
            cursor = connection.execute(sql, parameters)
            while cursor.nextset():
                pass
            return cursor.fetchall() if cursor.description else []

    def psql(self, sql):
        """What psql prints: a line per row, `|` between values, no header, no last line end."""
        flags = ["--no-psqlrc", "--no-align", "--tuples-only", "--quiet"]
        return _run([self.programs / "psql", *flags, "--command", sql, self.url]).removesuffix("\n")


def find_programs():
    """The folder with the server's programs, or None. Debian keeps it off the PATH."""
    on_path = shutil.which("initdb")
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = Path(on_path).resolve() if on_path else debian[-1] if debian else None
    return found and found.parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running_cluster(programs):
    """A new cluster, as its `postgres` database."""
    with tempfile.TemporaryDirectory(prefix="explanet-postgres-") as folder:
        account = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, "nobody")
            account |= {"user": "nobody", "extra_groups": []}
        data, log = Path(folder, "data"), Path(folder, "log")
        options = ["--username", OWNER, "--encoding", "UTF8", "--locale", "C", "--no-sync"]
        _run([programs / "initdb", *options, data], **account)
        (data / "pg_hba.conf").write_text(ACCESS)
        database = Database(programs, free_port(), "postgres")
        settings = [f"--{key}={value}" for key, value in SETTINGS.items()]
        command = [programs / "postgres", "-D", data, "-p", str(database.port), *settings]
        with (
            log.open("w") as output,
            subprocess.Popen(command, stdout=output, stderr=output, **account) as server,
        ):
            try:
                _await_start(server, log)
                yield database
            finally:
                server.send_signal(signal.SIGQUIT)


def _await_start(server, log):
    deadline = time.monotonic() + START_SECONDS
    while "ready to accept connections" not in log.read_text():
        if server.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"PostgreSQL did not start:\n{log.read_text()}")
        time.sleep(0.05)


def _run(command, **account):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **account)
    if done.returncode:
        raise RuntimeError(f"{command[0].name} failed:\n{done.stderr}")
    return done.stdout
