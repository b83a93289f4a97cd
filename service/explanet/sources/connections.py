"""Connections to users' databases, which reading and publishing share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote, urlencode

import sqlalchemy as sa

from explanet.model.errors import ExplanetError
from explanet.sources.addresses import Address

if TYPE_CHECKING:
    from adbc_driver_manager.dbapi import Cursor

CONNECT_SECONDS = 10
LOCK_SECONDS = 30

_LIBPQ_DEFAULTS = {
    "application_name": "explanet",
    "connect_timeout": CONNECT_SECONDS,
    # A peer that vanishes without a word is noticed within about a minute.
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
}
# What each driver calls its connect timeout.
_TIMEOUT_NAMES = {
    **dict.fromkeys(("mysqldb", "pymysql", "mariadbconnector"), "connect_timeout"),
    **dict.fromkeys(("psycopg", "psycopg2", "connect"), "connect_timeout"),
    **dict.fromkeys(("pymssql", "snowflake"), "login_timeout"),
    **dict.fromkeys(("pyodbc", "redshift_connector"), "timeout"),
    "mysqlconnector": "connection_timeout",
    "oracledb": "tcp_connect_timeout",
}


class UnusableAddressError(Exception):
    """A reason why the database cannot serve. `reporting` makes it the caller's kind of error."""


@contextmanager
def reporting(address: Address, kind: type[ExplanetError], failure: str) -> Iterator[None]:
    """Turn what a driver raises, which can be anything, into one line without a password."""
    try:
        yield
    except (ExplanetError, MemoryError):
        raise
    except Exception as error:
        cause = error.orig if isinstance(error, sa.exc.StatementError) and error.orig else error
        reported = kind(f"{failure} {address.name}: {_gist(address.without_secrets(str(cause)))}")
        try:
            raise reported from None
        finally:
            reported.__context__ = None  # Error trackers read it, even when it is suppressed.


def is_postgres(address: Address) -> bool:
    return address.url.partition(":")[0].partition("+")[0] in ("postgresql", "postgres")


@contextmanager
def postgres_cursor(address: Address) -> Iterator["Cursor"]:
    """An ADBC cursor on a new connection. Its user begins and commits; leaving rolls back."""
    try:
        from adbc_driver_postgresql import dbapi  # type: ignore[import-untyped]
    except ImportError:
        raise UnusableAddressError(
            "its driver is not installed. Run: pip install 'explanet[postgres]'"
        ) from None
    url = _parsed(address)
    given = {key: ",".join(values) for key, values in url.normalized_query.items()}
    parts = url.translate_connect_args(username="user", database="dbname")
    settings = _LIBPQ_DEFAULTS | parts | given | {"client_encoding": "UTF8"}
    uri = f"postgresql://?{urlencode(settings, quote_via=quote)}"
    with dbapi.connect(uri, autocommit=True) as connection, connection.cursor() as cursor:
        yield cursor


def fetch(cursor: "Cursor", sql: str, *parameters: object) -> list[tuple[Any, ...]]:
    cursor.execute(sql, parameters or None)
    return cursor.fetchall()


@contextmanager
def transaction(address: Address, *, read_only: bool) -> Iterator[sa.Connection]:
    """A SQLAlchemy connection in a transaction, which is rolled back unless its user commits."""
    engine = _engine(_parsed(address), read_only)
    try:
        with engine.connect() as connection:
            for statement in _opening_sql(engine.dialect.name, read_only):
                connection.exec_driver_sql(statement)
            yield connection
    finally:
        engine.dispose()


def _parsed(address: Address) -> sa.URL:
    try:
        return sa.make_url(address.url)
    except (ValueError, sa.exc.ArgumentError):
        # Their message quotes the text that is no port, which may be a password.
        raise UnusableAddressError("write it as dialect://user@host:port/database.") from None


def _engine(url: sa.URL, read_only: bool) -> sa.Engine:
    backend = url.get_backend_name()
    if backend == "duckdb":
        raise UnusableAddressError("a DuckDB file is read by its path, and is not published to.")
    try:
        arguments: dict[str, object] = {}
        if backend == "sqlite":
            url = _sqlite_url(url, read_only)
        elif (timeout := _TIMEOUT_NAMES.get(url.get_driver_name())) and timeout not in url.query:
            arguments[timeout] = CONNECT_SECONDS
        return sa.create_engine(url, connect_args=arguments, poolclass=sa.NullPool)
    except sa.exc.NoSuchModuleError:
        raise UnusableAddressError(
            f'SQLAlchemy has no dialect "{url.drivername}". Install the package that provides it.'
        ) from None
    except ImportError as error:
        raise UnusableAddressError(
            f'its driver "{error.name}" is not installed. Install it, or name another in the URL, '
            f"as in {backend}+DRIVER://."
        ) from None


def _sqlite_url(url: sa.URL, read_only: bool) -> sa.URL:
    """As a URI with a mode, or else SQLite would create a file that is missing."""
    path = url.database or ""
    if "uri" in url.query:
        path = unquote(path.removeprefix("file:"))
    if path in ("", ":memory:"):
        raise UnusableAddressError("it names no file. Write it as sqlite:///shop.sqlite.")
    settings = {"timeout": str(LOCK_SECONDS), **url.query, "uri": "true"}
    if read_only:
        settings["mode"] = "ro"
    return url.set(database=Path(path).absolute().as_uri(), query=settings)


def _opening_sql(dialect: str, read_only: bool) -> list[str]:
    if dialect == "sqlite":
        # Python's driver would begin only at the first INSERT. A writer that spills its cache
        # locks readers out from then on; otherwise they wait only for the commit.
        return ["BEGIN"] if read_only else ["PRAGMA cache_spill = off", "BEGIN IMMEDIATE"]
    if read_only and dialect in ("mysql", "mariadb", "oracle", "redshift", "cockroachdb"):
        return ["SET TRANSACTION READ ONLY"]
    return []


def _gist(message: str) -> str:
    """The reason, without ADBC's account of its own steps or the excerpts that follow it."""
    line = message.strip().partition("\n")[0]
    reason = re.split(r"(?:ERROR|FATAL):  |\[libpq\] ", line)[-1]
    return " ".join(reason.split()) or "the driver gave no reason."
