"""Report files: written whole or not at all, and never over a file of another kind."""

from explanet.model.errors import ResultError
from explanet.model.paths import PathLike, resolved
from explanet.model.progress import report
from explanet.model.table import Table
from explanet.report.explorer import MARK, offline_page
from explanet.report.reader import Reader
from explanet.results.files import replacing


def write_report(result: Reader, source: Table | None, path: PathLike) -> None:
    check_report_replaceable(path)
    report("Writing the report")
    with replacing(path) as draft:
        draft.write_bytes(offline_page(result, source).encode())


def check_report_replaceable(path: PathLike) -> None:
    """Refuse a place where writing would fail, or would destroy anything but a report."""
    file = resolved(path)
    if not file.parent.is_dir():
        raise ResultError(f"Cannot write {path}: its folder does not exist.")
    if not file.exists():
        return
    try:
        if file.is_file():
            with file.open("rb") as opened:
                if not (start := opened.read(200)) or MARK.encode() in start:
                    return
    except OSError as error:
        raise ResultError(f"Cannot write {path}: {error.strerror or error}.") from None
    raise ResultError(f"Will not replace {path}, which is not an explanet report.")
