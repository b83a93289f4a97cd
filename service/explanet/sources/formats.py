"""Which files a path stands for, and which format they have."""

import glob
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb

from explanet.model.errors import LimitError, SourceError
from explanet.model.reading import ReadOptions
from explanet.model.table import Table
from explanet.sources.databases import read_database
from explanet.sources.delimited import read_delimited
from explanet.sources.json_lines import read_json_lines
from explanet.sources.parquet import read_parquet
from explanet.sources.workbooks import read_workbooks

_GZIP_RATIO = 3


@dataclass(frozen=True)
class Format:
    """A kind of file, its reader, and the options that apply to it."""

    called: str
    read: Callable[[duckdb.DuckDBPyConnection, list[Path], str, ReadOptions], Table]
    options: tuple[str, ...] = ()
    memory_per_byte: int = 0
    """For a format that is read whole: about how much memory a byte of it takes."""

    def check_room(self, files: list[Path], name: str, memory_bytes: int) -> None:
        text = sum(
            file.stat().st_size * (_GZIP_RATIO if file.suffix.lower() == ".gz" else 1)
            for file in files
        )
        if (needed := text * self.memory_per_byte) > memory_bytes:
            raise LimitError(
                f"Reading {name} needs about {needed / 1e9:.1f} GB of memory, and there are "
                f"{memory_bytes / 1e9:.1f}. Save it as Parquet, which is read a part at a time."
            )


def _read_sqlite(
    database: duckdb.DuckDBPyConnection, files: list[Path], name: str, options: ReadOptions
) -> Table:
    from explanet.sources.warehouses import read_sqlite_file

    return read_sqlite_file(database, files, name, options)


_TYPING = ("decimal", "thousands", "date_format", "null_values")
_LAYOUT = ("skip_rows", "header_rows", "skip_footer")

_DELIMITED = Format("a CSV file", read_delimited, ("encoding", "delimiter", *_LAYOUT, *_TYPING), 12)
_JSON_LINES = Format("a JSON Lines file", read_json_lines, ("encoding", *_TYPING), 4)
_WORKBOOK = Format("a workbook", read_workbooks, ("sheet", *_LAYOUT, *_TYPING))
_PARQUET = Format("a Parquet file", read_parquet)
_DATABASE = Format("a DuckDB file", read_database, ("table", "query"))
_SQLITE = Format("a SQLite file", _read_sqlite, ("table", "query"))

_BY_SUFFIX = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), _JSON_LINES),
    **dict.fromkeys((".xlsx", ".xlsm"), _WORKBOOK),
    **dict.fromkeys((".parquet", ".parq", ".pq"), _PARQUET),
    **dict.fromkeys((".duckdb", ".ddb", ".db"), _DATABASE),
    **dict.fromkeys((".sqlite", ".sqlite3", ".db3"), _SQLITE),
}
# Any other file is taken for CSV. For these that would end in a puzzling message on encodings.
_NOT_READ = re.compile(
    r"\.(7z|arrow|avro|bz2|dta|feather|h5|ods|orc|pdf|pickle|pkl|rds|sas7bdat|sav"
    r"|tar|tgz|xlsb?|xml|xz|zip|zst)"
)
_SQLITE_HEADER = b"SQLite format 3\0"


def find_files(path: str) -> tuple[Format, list[Path]]:
    """The files of a path, folder or glob, in the order of their names, and their one format."""
    if not path or "\0" in path:
        raise SourceError(f"The source {path!r} is not a path.")
    place = Path(os.path.expanduser(path))  # noqa: PTH111 (Path raises for a name like ~$a.xlsx)
    if place.is_dir():
        files = _parquet_parts(place)
        missing = f"The folder {path} holds no Parquet file. Name a file, or a glob such as *.csv."
    else:
        # A file whose name looks like a glob is that file.
        matches = [place] if place.exists() else map(Path, glob.glob(str(place), recursive=True))  # noqa: PTH207
        files = sorted(match for match in matches if not match.is_dir())
        missing = f"No file matches {path}." if "*" in path else f"There is no file {path}."
    if not files:
        raise SourceError(missing)
    file_format, *others = dict.fromkeys(map(_format, files))
    if others:
        raise SourceError(
            f"{path} matches {file_format.called} and {others[0].called}. Narrow it to one format."
        )
    return file_format, files


def _parquet_parts(folder: Path) -> list[Path]:
    """Writers keep their own records and unfinished parts under names that start with _ or ."""
    return sorted(
        file
        for file in folder.rglob("*")
        if _BY_SUFFIX.get(file.suffix.lower()) is _PARQUET
        and file.is_file()
        and not any(part.startswith(("_", ".")) for part in file.relative_to(folder).parts)
    )


def _format(file: Path) -> Format:
    suffix = Path(file.name.lower().removesuffix(".gz")).suffix
    if _NOT_READ.fullmatch(suffix):
        raise SourceError(
            f"Cannot read {file}: {suffix} files are not supported. Unpack it or save it as CSV, "
            "JSON Lines, xlsx, Parquet or DuckDB."
        )
    if suffix == ".db":
        with file.open("rb") as stream:
            return _SQLITE if stream.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER else _DATABASE
    return _BY_SUFFIX.get(suffix, _DELIMITED)
