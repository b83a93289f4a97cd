"""Sheets of Excel workbooks to grids of text."""

from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from explanet.model.errors import SourceError, counted, did_you_mean, first_line, listing
from explanet.model.reading import ReadOptions
from explanet.model.table import Table
from explanet.sources.layout import Grid, read_grids
from explanet.sources.numbers import notations
from explanet.sources.readings import only
from explanet.sources.schema import check_width

if TYPE_CHECKING:
    from fastexcel import DType, ExcelReader, ExcelSheet


def read_workbooks(
    database: duckdb.DuckDBPyConnection, files: list[Path], name: str, options: ReadOptions
) -> Table:
    import fastexcel

    try:
        grids = [_grid(fastexcel.read_excel(file.read_bytes()), file, options) for file in files]
    except fastexcel.FastExcelError as error:
        raise SourceError(
            f"{name} is not a whole xlsx workbook, or has a password: {first_line(error)}"
        ) from error
    return read_grids(database, grids, name, options)


def _grid(book: "ExcelReader", file: Path, options: ReadOptions) -> Grid:
    sheet = _chosen_sheet(book, file, options.sheet)
    check_width(sheet.width, f'sheet "{sheet.name}" of {file}')
    texts, errors = sheet.to_arrow_with_errors()
    floats = _load(book, sheet.name, "float").to_arrow()
    columns = list(map(_in_full, texts.columns, floats.columns))
    if notations(options)[0].decimal == ",":
        # The option is about cells of text, so write cells of numbers the same way. Of the two
        # kinds, only numbers can be read as Booleans.
        booleans = _load(book, sheet.name, "boolean").to_arrow()
        columns = [
            pc.if_else(numeric.is_valid(), pc.replace_substring(column, ".", ","), column)
            for column, numeric in zip(columns, booleans.columns, strict=True)
        ]
    # A time of day comes with Excel's day zero.
    columns = [pc.replace_substring_regex(column, "^1899-12-3[01] ", "") for column in columns]
    cells = [column.fill_null("").cast(pa.large_string()) for column in columns]
    notes = []
    if errors is not None and errors.errors:
        cell_count = counted(len(errors.errors), "cell")
        notes.append(f"Read {cell_count} with an error such as #DIV/0! as missing.")
    return Grid(str(file), pa.table(cells, names=texts.schema.names), notes=notes)


def _chosen_sheet(book: "ExcelReader", file: Path, wanted: str | None) -> "ExcelSheet":
    if wanted is not None:
        for name in book.sheet_names:
            if name.strip().lower() == wanted.strip().lower():
                return _load(book, name, "string")
        raise SourceError(
            f'{file} has no --sheet "{wanted}". {did_you_mean(wanted, book.sheet_names)}'
        )
    sheets = [sheet for name in book.sheet_names if (sheet := _load(book, name, "string")).width]
    sheets = [sheet for sheet in sheets if sheet.visible == "visible"] or sheets
    if not sheets:
        raise SourceError(f"{file} is empty.")
    if len(sheets) > 1:
        names = listing(sheet.name for sheet in sheets)
        raise SourceError(f"{file} has the sheets {names}. Pick one with --sheet.")
    return sheets[0]


def _load(book: "ExcelReader", name: str, dtype: "DType") -> "ExcelSheet":
    """Every cell as one type, from the first row on, so that rows keep their numbers."""
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)


def _in_full(texts: pa.Array, floats: pa.Array) -> pa.Array:
    """The cells as text, with the digits that fastexcel cuts off after nine decimals."""
    shown = only(texts, r"-?\d+(\.\d+)?").cast(pa.float64())
    was_cut = pc.not_equal(shown, floats).fill_null(False)
    return pc.if_else(was_cut, floats.cast(texts.type), texts)
