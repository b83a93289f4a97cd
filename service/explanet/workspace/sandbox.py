"""Users' SQL on result files, in a database of its own that can write and open nothing."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa

from explanet.model.errors import LimitError, ResultError, first_line
from explanet.model.sql import identifier, literal
from explanet.model.table import hide_progress_bar

_BATCH_ROWS = 10_000
# A PIVOT is MULTI, since DuckDB first collects its columns.
_READING = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN, duckdb.StatementType.MULTI)
_ONLY_READ = "Give a query that only reads, such as a SELECT."


class Limits(NamedTuple):
    """None is no limit."""

    seconds: float | None = None
    rows: int | None = None
    memory_bytes: int | None = None
    answer_bytes: int | None = None


class Answer(NamedTuple):
    table: pa.Table
    is_truncated: bool


def run_query(files: Mapping[str, Path], query: str, limits: Limits) -> Answer:
    """Each file is attached under its name."""
    if "\0" in query:
        raise ResultError("The query holds a NUL character.")
    try:
        with _locked_database(files, limits) as database:
            _check_statement(database.extract_statements(query))
            if (rows := database.sql(query)) is None:
                raise ResultError(_ONLY_READ)
            return _fetched(rows.to_arrow_reader(_BATCH_ROWS), limits)
    except (duckdb.Error, pa.ArrowException, OSError, MemoryError, UnicodeError) as error:
        cause = first_line(error)
        if isinstance(error, MemoryError) or "Out of Memory" in cause or "bad_alloc" in cause:
            raise LimitError("The query needs more memory than it may have.") from None
        if limits.seconds and ("execution time" in cause or "INTERRUPT" in cause.upper()):
            raise too_slow(limits.seconds) from None
        if "Table with name" in cause:
            cause += " Write ANALYSIS.TABLE, for an analysis that has a result."
        raise ResultError(f"The query failed: {cause}") from None


def too_slow(seconds: float) -> LimitError:
    return LimitError(f"The query took longer than its limit of {seconds:g} s.")


def _check_statement(statements: list[duckdb.Statement]) -> None:
    """This only gives a clearer answer. The guard is the database's settings."""
    if not statements or statements[-1].type not in _READING:
        raise ResultError(_ONLY_READ)


def _locked_database(files: Mapping[str, Path], limits: Limits) -> duckdb.DuckDBPyConnection:
    settings: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "temp_directory": "",
    }
    if limits.memory_bytes:
        settings["memory_limit"] = f"{limits.memory_bytes}B"
    database = duckdb.connect(config=settings)
    hide_progress_bar(database)
    attachments = "".join(
        f"ATTACH {literal(str(file))} AS {identifier(name)} (TYPE duckdb, READ_ONLY);"
        for name, file in files.items()
    )
    milliseconds = max(1, round(1000 * limits.seconds)) if limits.seconds else 0
    # Without `disabled_filesystems`, DETACH and then COPY could overwrite an attached file.
    database.execute(
        f"{attachments} SET TimeZone = 'UTC';"
        "SET enable_external_access = false; SET disabled_filesystems = 'LocalFileSystem';"
        f"SET max_execution_time = {milliseconds}; SET lock_configuration = true"
    )
    return database


def _fetched(reader: pa.RecordBatchReader, limits: Limits) -> Answer:
    batches, rows, size = [], 0, 0
    for batch in reader:
        room = None if limits.rows is None else limits.rows - rows
        batches.append(batch[:room])
        rows, size = rows + len(batch), size + batches[-1].nbytes
        if limits.answer_bytes and size > limits.answer_bytes:
            raise LimitError(
                f"The answer is larger than {limits.answer_bytes >> 20} MB. Ask for less."
            )
        if room is not None and len(batch) > room:
            return Answer(pa.Table.from_batches(batches), True)
    return Answer(pa.Table.from_batches(batches, reader.schema), False)
