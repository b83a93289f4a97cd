"""Findings for spreadsheets, and the network for graph tools."""

from codecs import BOM_UTF8
from io import BytesIO
from numbers import Integral
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from explanet.model.errors import OptionError, ResultError
from explanet.model.paths import PathLike, resolved
from explanet.model.wording import printable
from explanet.report.reader import Reader
from explanet.results.files import replacing

if TYPE_CHECKING:
    import networkx as nx

_FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"
# A run of the columns of `subgroups`, and one of `drivers`.
_EXPORT_COLUMNS = (
    b'"subgroup_id","key","description","predicate"',
    b'"explained_share","subgroup_id","key","predicate"',
)


def write_csv(findings: pa.Table, path: PathLike) -> None:
    check_csv_replaceable(path)
    with replacing(path) as draft:
        # Without the mark, Excel assumes a legacy encoding.
        draft.write_bytes(BOM_UTF8 + csv_text(findings).encode())


def csv_text(table: pa.Table) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    from pyarrow import csv

    def inert(column: pa.Array) -> pa.Array:
        if pa.types.is_nested(column.type) or pa.types.is_dictionary(column.type):
            column = pa.array([None if v is None else str(v) for v in column.to_pylist()], "string")
        if pa.types.is_string(column.type):
            return pc.replace_substring_regex(column, _FORMULA_START, r"'\1")
        return column

    names, text = inert(pa.array(table.column_names, "string")).to_pylist(), BytesIO()
    try:
        csv.write_csv(pa.table([inert(column) for column in table.columns], names), text)
    except pa.ArrowException as error:
        raise ResultError(f"A column has no CSV form ({error}). Cast it to VARCHAR.") from None
    return text.getvalue().decode()


def check_csv_replaceable(path: PathLike) -> None:
    """An earlier export may be replaced. The user's data, which is CSV as well, may not."""
    if (file := resolved(path)).is_file() and file.stat().st_size:
        with file.open("rb") as opened:
            header = opened.readline(1_000)
            if not any(columns in header for columns in _EXPORT_COLUMNS):
                raise ResultError(f"Will not replace {path}, which is not an export of findings.")


def to_networkx(result: Reader, edges_per_node: int | None) -> "nx.DiGraph":
    """Nodes carry the columns of `subgroups`; edges run from explained to explainer."""
    import networkx as nx

    if edges_per_node is not None and not (
        isinstance(edges_per_node, Integral) and edges_per_node > 0
    ):
        raise OptionError(
            f"edges_per_node must be a whole number from 1, not {edges_per_node!r:.60}."
        )
    graph = nx.DiGraph()
    for node in result.arrow("FROM subgroups ORDER BY subgroup_id").to_pylist():
        known = {name: value for name, value in node.items() if value is not None}
        graph.add_node(known.pop("subgroup_id"), **known)
    strongest = """
        QUALIFY ? >= row_number()
            OVER (PARTITION BY explained_id ORDER BY weight DESC, explainer_id)
        ORDER BY explained_id, explainer_id
    """
    if edges_per_node is None:
        edges = result.arrow("FROM edges")
    else:
        edges = result.arrow(f"FROM edges {strongest}", [int(edges_per_node)])
    graph.add_edges_from(
        (explained, explainer, {"weight": weight, "overlap": overlap})
        for explained, explainer, weight, overlap in zip(*edges.to_pydict().values(), strict=True)
    )
    return graph


def write_graphml(graph: "nx.DiGraph", path: PathLike) -> None:
    import networkx as nx

    file = resolved(path)
    if file.exists() and file.suffix.lower() != ".graphml":
        raise ResultError(f"Will not replace {path}, which is not a .graphml file.")
    for _, node in graph.nodes(data=True):
        # XML has no way to write most control characters.
        node.update(
            description=printable(node["description"]), predicate=printable(node["predicate"])
        )
    with replacing(path) as draft:
        nx.write_graphml(graph, draft)
