"""The main job, the report and the server, in a fresh install. `.ci/try-install` runs this."""

import json
import subprocess
import sys
from pathlib import Path


def main():
    import numpy as np
    import pandas as pd
    from serving import serving

    import explanet

    assert Path(explanet.__file__).is_relative_to(sys.prefix)
    rng = np.random.default_rng(0)
    region = rng.choice(["north", "south", "west"], 900)
    delay = 3 * (region == "north") + rng.normal(size=900)
    pd.DataFrame({"region": region, "delay": delay}).to_csv("orders.csv", index=False)
    expected = ["region = 'north'"]

    command = "explain orders.csv --target delay --json --out orders.duckdb --report orders.html"
    printed = subprocess.check_output([Path(sys.prefix, "bin/explanet"), *command.split()])
    assert [each["description"] for each in json.loads(printed)["findings"]] == expected
    assert explanet.load("orders.duckdb").drivers.description.tolist() == expected
    assert "north" in Path("orders.html").read_text()

    workspace = explanet.Workspace("workspace")
    workspace.add("orders", "orders.csv", target="delay")
    with serving(workspace) as server, server.client() as client, server.http() as http:
        client.refresh("orders")
        assert client.sql("FROM orders.drivers").description.tolist() == expected
        for path in ("/", "/docs", "/healthz", "/static/vendor/cytoscape.min.js"):
            assert http.get(path).status_code == 200, path
    print(f"explanet {explanet.__version__} works as installed.")


if __name__ == "__main__":
    main()
