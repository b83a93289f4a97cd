"""Arrow tables as the DataFrames that users get."""

from typing import TYPE_CHECKING

import pyarrow as pa

if TYPE_CHECKING:
    import pandas as pd


def as_frame(table: pa.Table, notes: list[str] | None = None) -> "pd.DataFrame":
    """Whole numbers stay whole, also beside NULLs, and lists stay lists."""
    import pandas as pd

    frame: pd.DataFrame = table.to_pandas()
    for position, column in enumerate(table.columns):
        if pa.types.is_integer(column.type) and column.null_count:
            dtype = pd.UInt64Dtype() if column.type == pa.uint64() else pd.Int64Dtype()
            frame.isetitem(position, column.to_pandas(types_mapper={column.type: dtype}.get).array)
        elif pa.types.is_list(column.type):
            frame.isetitem(position, pd.Series(column.to_pylist(), dtype=object).array)
    if notes is not None:
        frame.attrs["notes"] = list(notes)
    return frame
