"""Telco's ten best subgroups with pysubgroup, as a script: `peer_churn.py FILE [--numba]`."""

import sys

import pandas as pd
import pysubgroup as ps

table = pd.read_csv(sys.argv[1], na_values=" ").drop(columns="customerID")
task = ps.SubgroupDiscoveryTask(
    table,
    ps.BinaryTarget("Churn", "Yes"),
    ps.create_selectors(table, 6, ignore=["Churn"]),
    qf=ps.StandardQF(0.5),
    result_set_size=10,
    depth=3,
)
print(ps.Apriori(use_numba="--numba" in sys.argv).execute(task).to_dataframe())
