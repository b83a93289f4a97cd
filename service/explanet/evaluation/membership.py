"""Which rows each predicate selects, by DuckDB alone, so that any method's answer can be judged."""

from collections.abc import Iterable

import duckdb
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explanet.model.errors import PredicateError, first_line
from explanet.model.table import KEEP_ROW_ORDER


def membership(table: pd.DataFrame, predicates: Iterable[str]) -> NDArray[np.bool_]:
    """One row per SQL predicate, and one column per row of `table`. NULL is outside the cover.

    >>> membership(pd.DataFrame({"x": [1, 2, None]}), ["x < 2", "x > 0"]).tolist()
    [[True, False, False], [True, True, False]]
    """
    tests = [f"({predicate}) IS TRUE AS c{index}" for index, predicate in enumerate(predicates)]
    if not tests:
        return np.zeros((0, len(table)), bool)
    with duckdb.connect(config={"enable_external_access": False}) as database:
        database.execute(KEEP_ROW_ORDER).register("source", table)
        try:
            answers = database.sql(f"SELECT {', '.join(tests)} FROM source").fetchnumpy()
        except duckdb.Error as error:
            raise PredicateError(f"A predicate cannot be run: {first_line(error)}") from None
    return np.array(list(answers.values()), bool)
