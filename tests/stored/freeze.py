"""Store a small workspace in today's format: `python -m tests.stored.freeze`."""

import os
import sqlite3
import tarfile
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import explanet
from explanet.results.schema import format_version
from explanet.workspace.catalog.database import _latest_revision
from tests.service.orders import orders

# Behind a placeholder and relative, the source leaves no path of this machine in the files.
SOURCE = {"ORDERS_URL": "sqlite:///orders.sqlite"}


def current_archive():
    return Path(__file__).with_name(f"catalog-{_latest_revision()}-results-{format_version()}.txz")


def write_orders(**changes):
    with closing(sqlite3.connect("orders.sqlite")) as connection:
        table = orders(rows=200, **changes)[["region", "weight", "returned"]].round(1)
        table.to_sql("orders", connection, index=False, if_exists="replace")


def _without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main():
    archive = current_archive().absolute()
    os.environ.update(SOURCE)
    with TemporaryDirectory() as folder, chdir(folder):
        home = explanet.Workspace("workspace")
        home.add("orders", "${ORDERS_URL}", target="returned", max_candidates=8, every="1d")
        home.tokens.create("reader")
        for north in (3, 6):
            write_orders(north=north)
            home.refresh("orders")
        home.versions("orders").prune(keep=1)
        # A released format is never frozen anew, so an archive that exists is an error.
        with tarfile.open(archive, "x:xz") as frozen:
            for name in ("catalog.sqlite", "orders.duckdb", "versions", "private"):
                frozen.add(home.path / name, name, filter=_without_owner)


if __name__ == "__main__":
    main()
