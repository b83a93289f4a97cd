"""PageRank and seeds over the stored tables, so that neither needs the source."""

from dataclasses import dataclass
from functools import cached_property

import duckdb
import numpy as np
import pyarrow as pa

from explanet.covers.measures import nullable
from explanet.model.options import Teleport
from explanet.network.edges import read_network
from explanet.network.graph import Network
from explanet.network.pagerank import pagerank, teleportation
from explanet.network.seeds import select_seeds


@dataclass
class Ranker:
    """Gives columns for `subgroups`, one value per subgroup in the order of their ids."""

    database: duckdb.DuckDBPyConnection

    def pagerank(self, alpha: float, teleport: Teleport) -> dict[str, pa.Array]:
        scores = {name: self._nodes[name].to_numpy() for name in ("nracc", "size", "effect")}
        return {
            "pagerank": pa.array(pagerank(self._network, teleportation(teleport, **scores), alpha))
        }

    def seeds(self, k: int, seed: int) -> dict[str, pa.Array]:
        seeds = select_seeds(self._network, k, seed)
        ranks, spreads = np.full((2, len(self._nodes)), np.nan)
        ranks[seeds.nodes], spreads[seeds.nodes] = np.arange(len(seeds.nodes)) + 1, seeds.gains
        return {"seed_rank": nullable(ranks).cast(pa.int32()), "marginal_spread": nullable(spreads)}

    @cached_property
    def _nodes(self) -> pa.Table:
        return self.database.sql(
            """
            SELECT nracc, size,
                size * (s.mean - run.origin) * if(run.direction = 'high', 1, -1) AS effect
            FROM subgroups AS s, (FROM runs ORDER BY run_id DESC LIMIT 1) AS run
            ORDER BY subgroup_id
            """
        ).to_arrow_table()

    @cached_property
    def _network(self) -> Network:
        return read_network(self.database, len(self._nodes))
