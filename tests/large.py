"""A table that stands in for a large one, and what two runs on it must agree on."""

import numpy as np
import pandas as pd

from tests.tables import mixed_table


def varied_table(seed, target, rows=6_000):
    """With a column of each kind that is counted in a way of its own."""
    rng = np.random.default_rng(seed)
    return mixed_table(seed, rows, target).assign(
        weight=rng.normal(size=rows),
        city=rng.zipf(1.5, rows).astype(str),
        zip_code=rng.zipf(1.3, rows) % 10**6,
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 10**8, rows), "s"),
    )


def assert_same_result(found, expected):
    assert len(expected.drivers)
    assert found.notes == expected.notes
    for name in ("fingerprint", "rows", "mean", "sd"):
        assert found.run[name] == expected.run[name]
    pd.testing.assert_frame_equal(
        found.sql("FROM edges"), expected.sql("FROM edges"), check_exact=True
    )
    for name in ("subgroups", "drivers", "aliases"):
        pd.testing.assert_frame_equal(getattr(found, name), getattr(expected, name), rtol=1e-9)
