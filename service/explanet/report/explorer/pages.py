"""The page as HTML: with everything inside it, or with links to the service's files."""

import gzip
import hashlib
import html
import json
from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from explanet.model.table import Table
from explanet.report.explorer import assets
from explanet.report.explorer.content import MAX_SUBGROUPS, payload
from explanet.report.reader import Reader

MARK = '<meta name="generator" content="explanet">'
"""Stands near the start of every report, so that no other file is taken for one."""

FILE_DATA_BYTES = 3_500_000
_NOTEBOOK_DATA_BYTES = 250_000
_NOTEBOOK_SUBGROUPS = 1_100
_FEWEST_SUBGROUPS = 50


def service_page() -> str:
    """The page with no data and no inline script. It expects `STATIC` beside it, at `static`."""
    return _render(
        "service", styles=assets.style_files(), libraries=assets.library_files().values()
    )


def offline_page(result: Reader, source: Table | None = None) -> str:
    """One file that needs nothing else, and that the browser lets request nothing."""
    return _filled(result, source, MAX_SUBGROUPS, FILE_DATA_BYTES)


def notebook_frame(result: Reader, source: Table | None = None) -> str:
    """A lighter page in a frame, which shares no ids, styles or scripts with its notebook."""
    page = _filled(result, source, _NOTEBOOK_SUBGROUPS, _NOTEBOOK_DATA_BYTES)
    # Scripts have far fewer single quotes than double ones to escape.
    quoted = html.escape(page, quote=False).replace("'", "&#39;")
    return (
        '<iframe title="explanet result" sandbox="allow-scripts" allow="clipboard-write" '
        'style="width: 100%; height: 720px; border: 1px solid #8884; border-radius: 8px; '
        f"resize: vertical\" srcdoc='{quoted}'></iframe>"
    )


def _filled(result: Reader, source: Table | None, most: int, data_bytes: int) -> str:
    data = payload(result, source, most)
    while len(packed := _packed(data)) > data_bytes and most > _FEWEST_SUBGROUPS:
        most = int(min(most, data.get("subgroup_count") or most) * 0.9 * data_bytes / len(packed))
        most = max(most, _FEWEST_SUBGROUPS)
        data = payload(result, source, most)
    names = ["cytoscape"] * bool(data.get("drivers") or data.get("subgroup_count"))
    names += ["d3", "plot"] * bool(data["questions"] or "history" in data)
    libraries, script = [assets.library(name) for name in names], assets.bundle("offline.js")
    return _render(
        "offline",
        data=data,
        packed=packed,
        styles=assets.styles(),
        libraries=libraries,
        script=script,
        hashes=[
            b64encode(hashlib.sha256(each.encode()).digest()).decode()
            for each in (*libraries, script)
        ],
    )


def _packed(data: dict[str, Any]) -> str:
    """Descriptions repeat each other, so this is small. Nor can users' text end its element."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


def _render(name: str, **values: object) -> str:
    return _templates().get_template(f"{name}.html").render(mark=MARK, **values)


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
