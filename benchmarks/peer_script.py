"""pysubgroup at its fastest. This runs in the peer's own environment: see `peer.py`."""

import json
import sys
from time import perf_counter

import pandas as pd
import pysubgroup as ps

# One instance, because it compiles a function on first use and the timing should leave that out.
APRIORI = ps.Apriori()
APRIORI.use_vectorization = False


def search(table, selectors, top, min_support, beam):
    is_boolean = table.y.dtype == bool
    task = ps.SubgroupDiscoveryTask(
        table,
        ps.BinaryTarget("y", True) if is_boolean else ps.NumericTarget("y"),
        selectors,
        qf=ps.StandardQF(0.5) if is_boolean else ps.StandardQFNumeric(0.5),
        result_set_size=top,
        depth=3,
        min_quality=0,
        constraints=[ps.MinSupportConstraint(min_support * len(table))],
    )
    to_wracc = (len(table) ** 0.5 if is_boolean else 1) / table.y.std()
    algorithm = ps.BeamSearch(beam_width=top) if beam else APRIORI
    return [(quality * to_wracc, each) for quality, each, *_ in algorithm.execute(task).results]


def sql(selector):
    name = '"' + selector.attribute_name.replace('"', '""') + '"'
    if isinstance(selector, ps.IntervalSelector):
        bounds = (
            f"{name} >= '{selector.lower_bound}'::DOUBLE",
            f"{name} < '{selector.upper_bound}'::DOUBLE",
        )
        return " AND ".join(bounds)
    if pd.isna(selector.attribute_value):
        return f"{name} IS NULL"
    return name + " = '" + str(selector.attribute_value).replace("'", "''") + "'"


def timed_search(table, top, min_support, repeats, thresholds, beam):
    times = []
    for _ in range(repeats):
        start = perf_counter()
        selectors = ps.create_selectors(table, 6, intervals_only=not thresholds, ignore=["y"])
        found = search(table, selectors, top, min_support, beam)
        times.append(perf_counter() - start)
    return {
        "seconds": min(times),
        "wracc": [score for score, _ in found],
        "predicates": [" AND ".join(map(sql, each.selectors)) or "TRUE" for _, each in found[:20]],
    }


def main(folder, **settings):
    table = pd.read_csv(f"{folder}/columns.csv", keep_default_na=False, na_values=[""])
    table = table.astype(dict.fromkeys(table.select_dtypes(exclude=["number", "bool"]), "category"))
    targets = pd.read_csv(f"{folder}/targets.csv")
    print(json.dumps([timed_search(table.assign(y=y), **settings) for _, y in targets.items()]))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
