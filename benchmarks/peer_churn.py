"""The quickest script that we found for Telco's ten best subgroups with pysubgroup."""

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
# On a table this small, compiling would take longer than it saves.
print(ps.Apriori(use_numba=False).execute(task).to_dataframe())
