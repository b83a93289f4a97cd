"""Tables for tests, and plain ways to ask DuckDB about them."""

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa


def base_table(seed=0):
    """600 rows whose one finding is `g = 'a'`, of size 200."""
    g = np.repeat(["a", "b", "c"], 200)
    noise = np.random.default_rng(seed).normal(size=600)
    return pd.DataFrame({"g": g, "y": np.where(g == "a", 9, 1) + noise})


def mixed_table(seed, rows=300, target="real"):
    """Levels, small integers, floats and Booleans, with missing values and some structure."""
    rng = np.random.default_rng(seed)

    def with_gaps(values, dtype):
        return pd.Series(values, dtype=dtype).mask(rng.random(rows) < rng.choice([0, 0.15]))

    table = pd.DataFrame(
        {
            "colour": with_gaps(rng.choice(list("rgby"), rows, p=[0.45, 0.3, 0.23, 0.02]), "str"),
            "shape": with_gaps(rng.choice(["box", "ball", "cone"], rows), "str"),
            "count": with_gaps(rng.integers(0, 4, rows), "Int64"),
            "price": with_gaps(rng.choice([0.5, 1.25, 7.0, 80.5, 1e3], rows), "float64"),
            "new": with_gaps(rng.random(rows) < 0.4, "boolean"),
        }
    )
    signal = (
        1.5 * cover(table, "colour = 'r' AND count >= 2")
        + 1.0 * cover(table, "price BETWEEN 1 AND 10")
        + 1.0 * cover(table, "new AND shape != 'box'")
    )
    y = signal + rng.normal(size=rows)
    return table.assign(
        y={"real": y, "boolean": y > 1.2, "rating": np.clip(y.round(), 0, 4)}[target]
    )


def cover(table, predicate):
    """Which rows a predicate selects, by DuckDB alone."""
    return ask(table, f"SELECT ({predicate}) IS TRUE FROM source")[0].to_numpy()


def covers(table, predicates):
    answers = ", ".join(f"({predicate}) IS TRUE" for predicate in predicates)
    if not answers:
        return np.zeros((0, len(table)), bool)
    return np.array([each.to_numpy() for each in ask(table, f"SELECT {answers} FROM source")])


# With the optimiser on, a long IN list becomes a join, which shuffles the rows.
_database = duckdb.connect(config={"disabled_optimizers": "in_clause"})


def ask(table, query) -> list[pa.ChunkedArray]:
    _database.register("source", table)
    return _database.sql(query).to_arrow_table().columns


def assert_predicates_select_the_scored_rows(result, table):
    """Sizes and means as stored equal those of the stored SQL, run on the user's own table."""
    run, subgroups = result.run, result.subgroups
    kept = cover(table, run["population"])
    y = ask(table, f"SELECT {run['target_sql']} FROM source")[0].to_numpy()[kept]
    selected = covers(table, subgroups.predicate)[:, kept]
    assert kept.sum() == run["rows"]
    assert selected.sum(axis=1).tolist() == subgroups["size"].tolist()
    means = [y[rows].mean() for rows in selected]
    np.testing.assert_allclose(subgroups["mean"], means, rtol=1e-9, atol=1e-9 * np.ptp(y))
