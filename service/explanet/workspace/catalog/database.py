"""The catalog's file: brought to the current schema, and writable even on a full disk."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Executable, Row, create_engine, inspect, text
from sqlalchemy.exc import DBAPIError

from explanet.model.errors import WorkspaceError, first_line
from explanet.model.paths import shipped

# Space held back, so that a full disk can itself be recorded.
_RESERVE_BYTES = 1 << 19
_OUT_OF_SPACE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")


class Database:
    def __init__(self, file: Path) -> None:
        self._file, self._reserve = file, file.with_suffix(".reserve")
        if not file.exists():
            file.touch(0o600)
        address = URL.create("sqlite", database=str(file))
        self._engine = create_engine(address, connect_args={"timeout": 30}, max_overflow=-1)
        with self._explained():
            if self._revision() != _latest_revision():
                with FileLock(file.with_suffix(".lock")):
                    self._upgrade()

    def read(self, statement: Executable) -> Sequence[Row[*tuple[Any, ...]]]:
        with self._explained(), self._engine.connect() as connection:
            return connection.execute(statement).all()

    def write(self, *statements: Executable) -> Sequence[Row[*tuple[Any, ...]]]:
        """Run all in one transaction, and give what the first returns."""
        with self._explained():
            try:
                return self._transact(statements)
            except DBAPIError as error:
                if not getattr(error.orig, "sqlite_errorname", "").startswith(_OUT_OF_SPACE):
                    raise
                self._reserve.unlink(missing_ok=True)
                return self._transact(statements)

    def refill_reserve(self) -> None:
        with suppress(OSError):
            if not self._reserve.exists() or self._reserve.stat().st_size < _RESERVE_BYTES:
                self._reserve.write_bytes(bytes(_RESERVE_BYTES))

    def close(self) -> None:
        self._engine.dispose()

    def _transact(self, statements: Sequence[Executable]) -> Sequence[Row[*tuple[Any, ...]]]:
        with self._engine.begin() as connection:
            first = connection.execute(statements[0])
            rows = first.all() if first.returns_rows else []
            for statement in statements[1:]:
                connection.execute(statement)
            return rows

    def _revision(self) -> str | None:
        if not inspect(self._engine).has_table("alembic_version"):
            return None
        return str(self.read(text("SELECT max(version_num) FROM alembic_version"))[0][0])

    def _upgrade(self) -> None:
        from alembic import command
        from alembic.config import Config

        found, latest = self._revision(), _latest_revision()
        if found and found > latest:
            raise WorkspaceError(
                f"{self._file} has version {found}, and this explanet reads up to {latest}. "
                "Upgrade explanet to open the workspace."
            )
        if found and found < latest:
            shutil.copy(self._file, self._file.with_suffix(f".{found}.backup"))
        with self._engine.begin() as connection:
            # Python's driver would otherwise commit each change of the schema by itself.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(_revisions()).replace("%", "%%"))
            command.upgrade(config, "head")
        self.refill_reserve()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            cause = first_line(error.orig if isinstance(error.orig, Exception) else error)
            raise WorkspaceError(f"Cannot use the catalog {self._file}: {cause}.") from None


def _revisions() -> Path:
    return shipped("migrations") / "catalog"


def _latest_revision() -> str:
    """By the files' names, since importing Alembic would slow every command."""
    return max(file.name[:4] for file in _revisions().glob("versions/[0-9]*.py"))
