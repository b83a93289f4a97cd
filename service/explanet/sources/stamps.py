"""A cheap sign of a source's state, by which a refresh can tell that nothing has changed."""

import os
import stat
import time
from pathlib import Path

from explanet.model.errors import SourceError
from explanet.model.reading import ReadOptions
from explanet.sources.addresses import is_database_url, refuse_address
from explanet.sources.fingerprints import digest
from explanet.sources.formats import Format, find_files

# File systems round their times, so a second write within this span may leave no trace.
SETTLING_NS = 2 * 10**9


def stamp(source: str, options: ReadOptions) -> str | None:
    """Equal stamps mean equal rows. None means that only reading the source can tell."""
    if is_database_url(source):
        from explanet.sources.warehouses import stamp_warehouse

        return stamp_warehouse(source, options)
    refuse_address(source)
    try:
        return stamp_files(*find_files(source))
    except OSError as error:
        raise SourceError(f"Cannot read {source}: {error.strerror}.") from None


def stamp_files(file_format: Format, files: list[Path]) -> str | None:
    # A database's changes may lie in its log, and its views may read the clock or other files.
    if "query" in file_format.options:
        return None
    states = {str(file.absolute()): file.stat() for file in files}
    if not all(map(_is_settled, states.values())):
        return None
    return digest(
        [(path, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for path, s in states.items()]
    )


def _is_settled(state: os.stat_result) -> bool:
    now = time.time_ns()
    is_recent = any(
        abs(now - then) < SETTLING_NS for then in (state.st_mtime_ns, state.st_ctime_ns)
    )
    return stat.S_ISREG(state.st_mode) and not is_recent
