"""Arrow tables as the DataFrames that users get."""

from typing import TYPE_CHECKING

import pyarrow as pa

if TYPE_CHECKING:
    import pandas as pd


def as_frame(table: pa.Table) -> "pd.DataFrame":
    """Whole numbers stay whole, also beside NULLs."""
    import pandas as pd

    frame: pd.DataFrame = table.to_pandas()
    for position, column in enumerate(table.columns):
        if pa.types.is_integer(column.type) and column.null_count:
            dtype = pd.UInt64Dtype() if column.type == pa.uint64() else pd.Int64Dtype()
            frame.isetitem(position, column.to_pandas(types_mapper={column.type: dtype}.get).array)
    return frame
