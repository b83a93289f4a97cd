import numpy as np
import pandas as pd


def orders(seed=0, rows=2000, north=3.0, heavy_from=70, rush=0.0):
    """`returned` is higher in the north, from some weight on, and perhaps for rush orders."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "order_id": np.arange(rows) + 5000,
            "region": rng.choice(["north", "south", "east", "west"], rows),
            "weight": rng.integers(0, 100, rows),
            "price": rng.normal(50, 10, rows).round(2),
            "rush": rng.random(rows) < 0.3,
        }
    )
    raised = (
        north * (table.region == "north") + 2 * (table.weight >= heavy_from) + rush * table.rush
    )
    table["returned"] = raised + rng.normal(size=rows)
    return table
