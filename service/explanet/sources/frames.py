"""pandas, Polars and Arrow tables, as a view of Arrow columns that share their memory."""

import sys
import weakref
from typing import TYPE_CHECKING, Any

import duckdb
import pyarrow as pa

from explanet.model.errors import SourceError, first_line
from explanet.model.sql import identifier
from explanet.model.table import Table
from explanet.sources.schema import check_width, ordered_levels, register, source_types, time_zones
from explanet.sources.wording import about_columns

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


def frame_name(frame: object) -> str:
    """What messages call a table in memory. Anything else is refused."""
    if _is(frame, "pandas", "DataFrame") or _is(frame, "polars", "DataFrame", "LazyFrame"):
        return "the DataFrame"
    if hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "schema"):
        return "the Arrow table"
    raise SourceError(
        f"Cannot read a source of type {type(frame).__name__}. Pass a path, a pandas or Polars "
        "DataFrame, an Arrow table or a DuckDB relation."
    )


def read_frame(database: duckdb.DuckDBPyConnection, frame: Any, name: str) -> Table:
    """A view that later edits to the frame do not reach."""
    notes: list[str] = []
    if _is(frame, "pandas", "DataFrame"):
        check_width(frame.shape[1], name)
        rows = _from_pandas(database, frame, notes)
    else:
        rows = _from_polars(frame) if _is(frame, "polars", "DataFrame", "LazyFrame") else frame
        rows = rows if isinstance(rows, pa.Table) else pa.table(rows)
        check_width(rows.num_columns, name)
    # DuckDB has no half-precision type.
    for position, field in enumerate(rows.schema):
        if field.type == pa.float16():
            rows = rows.set_column(position, field.name, rows[position].cast(pa.float32()))
    notes += register(database, "source", rows)
    types = source_types(database)
    categories = {
        column: ordered_levels(values.chunks) if values.type.ordered else None
        for column, values in zip(types, rows.columns, strict=True)
        if pa.types.is_dictionary(values.type)
    }
    texts = {
        identifier(column): values
        for column, values in zip(types, rows.columns, strict=True)
        if _is_plain_text(values)
    }
    zones = time_zones(types, rows.schema)
    return Table(database, name, types, notes, categories, zones, texts=texts)


def _is_plain_text(values: pa.ChunkedArray) -> bool:
    """Arrow lets a dictionary repeat a level, or hold NULL. DuckDB sorts such ones out."""
    kinds = (pa.string(), pa.large_string())
    if not pa.types.is_dictionary(values.type):
        return values.type in kinds
    if values.num_chunks != 1 or values.type.value_type not in kinds:
        return False
    levels = values.chunk(0).dictionary
    return not levels.null_count and len(levels.unique()) == len(levels)


def _is(frame: object, library: str, *classes: str) -> bool:
    """A library that nobody imported has made no frame, so there is no need to import it."""
    module = sys.modules.get(library)
    return module is not None and isinstance(frame, tuple(getattr(module, c) for c in classes))


def _from_polars(frame: "pl.DataFrame | pl.LazyFrame") -> pa.Table:
    import polars as pl

    # Arrow has no 128-bit integers, and would show Python objects as their addresses.
    wide_integers = pl.col(pl.Int128, pl.UInt128).cast(pl.Decimal(38, 0))
    try:
        collected = frame.lazy().with_columns(wide_integers).collect()
    except pl.exceptions.PolarsError as error:
        raise SourceError(f"Cannot read the DataFrame: {first_line(error)}") from error
    if objects := [column for column, dtype in collected.schema.items() if dtype == pl.Object]:
        raise SourceError(about_columns(objects, "of type Object. Cast or drop before reading"))
    return collected.to_arrow()


def _from_pandas(
    database: duckdb.DuckDBPyConnection, frame: "pd.DataFrame", notes: list[str]
) -> pa.Table:
    # pandas copies a column before an edit for as long as a second frame shares it.
    shared = frame.copy(deep=False)
    weakref.finalize(database, lambda _: None, shared)
    names, columns, as_text = [], [], []
    for label, series in shared.items():
        names.append(str(label))
        if (column := _typed_column(database, series)) is None:
            column = _text_column(series)
            as_text.append(str(label))
        columns.append(column)
    if as_text:
        notes.append(about_columns(as_text, "read as text, since SQL has no type for the values"))
    if index := [str(level) for level in frame.index.names if level not in (None, *frame.columns)]:
        notes.append(about_columns(index, "left out with the index; reset_index() brings it in"))
    return pa.table(columns, names=names)


def _typed_column(database: duckdb.DuckDBPyConnection, series: "pd.Series[Any]") -> Any:
    """The column with the values that DuckDB sees in the user's frame, or None if it sees none."""
    import pandas as pd

    if isinstance(series.dtype, pd.SparseDtype):
        series = pd.Series(series.to_numpy())
    values = series.dtype.categories if isinstance(series.dtype, pd.CategoricalDtype) else series
    if isinstance(values.dtype, pd.IntervalDtype | pd.PeriodDtype):
        return None
    try:
        if series.dtype == object and pd.api.types.infer_dtype(series) not in ("string", "empty"):
            # From a sample, DuckDB would round a late fraction among integers.
            database.execute(f"SET pandas_analyze_sample = {len(series)}")
            return database.from_df(series.to_frame("objects")).to_arrow_table()[0]
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, duckdb.Error, OverflowError):
        return None


def _text_column(series: "pd.Series[Any]") -> pa.Array:
    import pandas as pd

    if not isinstance(series.dtype, pd.CategoricalDtype):
        return pa.array(series.astype("str"))
    labels = pa.array([str(level) for level in series.dtype.categories], pa.string())
    codes = series.cat.codes.to_numpy()
    return pa.DictionaryArray.from_arrays(codes, labels, codes < 0, bool(series.dtype.ordered))
