"""Tables for the explorer's tests, and a way to read a report back."""

import gzip
import json
import re
from base64 import b64decode

import numpy as np
import pandas as pd

MARKUP = [
    "<img src=x onerror=window.ran=1>",
    "</script><script>window.ran=1</script>",
    "</title><u>a&amp;b</u>\"'{{ 7*7 }}<!--",
]


def shop(seed=0, rows=1500, express=4.0):
    """Two causes, a look-alike of one (`fee`), an alias of the other (`zone`), and some gaps."""
    rng = np.random.default_rng(seed)
    mode = rng.choice(["express", "post", "pickup"], rows)
    region = rng.choice(["north", "south", "east", "west"], rows)
    delay = express * (mode == "express") + 2.5 * (region == "north") + rng.normal(size=rows)
    return pd.DataFrame(
        {
            "customer": [f"secret-{index}" for index in range(rows)],
            "mode": mode,
            "region": region,
            "zone": np.where(region == "north", "cold", "mild"),
            "fee": 3.0 * (mode == "express") + rng.normal(size=rows),
            "weight": rng.gamma(2, size=rows),
            "delay": np.where(np.arange(rows) % 50 == 49, np.nan, delay),
        }
    )


def cloud(rows=200):
    """Row 0 is ordinary in `a` and in `b`, but off the line that they lie on."""
    rng = np.random.default_rng(1)
    a = rng.uniform(size=rows)
    table = pd.DataFrame(
        {"a": a, "b": a + rng.normal(0, 0.02, rows), "c": rng.uniform(size=rows)}
    ).assign(kind=np.where(a < 0.4, "low", "high"))
    table.loc[0] = 0.25, 0.75, 0.5, "low"
    return table


def data_of(page):
    [packed] = re.findall(r'<script id="data"[^>]*>(.*?)</script>', page)
    return json.loads(gzip.decompress(b64decode(packed)))
