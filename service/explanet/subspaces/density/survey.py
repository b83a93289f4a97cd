"""Carry out a plan: measure subspace after subspace, for all the rows asked about at once."""

from collections.abc import Iterable

import numpy as np

from explanet.kernels.densities import Indices
from explanet.model.progress import report
from explanet.subspaces.answers import Points
from explanet.subspaces.density.plan import Plan
from explanet.subspaces.density.selection import BestRank, LowestZ
from explanet.subspaces.density.space import sampled_space, whole_space
from explanet.subspaces.density.standings import Standings, standings
from explanet.subspaces.density.subspaces import ABSENT, all_subspaces, extensions
from explanet.subspaces.density.sums import log_densities

STEP = "Searching subspaces"


class Survey:
    def __init__(self, points: Points, rows: Indices, plan: Plan, seed: int) -> None:
        self._rows, self._plan = rows, plan
        if plan.peers < plan.rows:
            self._space, places = sampled_space(points, rows, plan.neighbours, seed)
        else:
            self._space, places = whole_space(points), rows
        self._measured = np.union1d(np.arange(plan.peers), places)
        self._asked = np.searchsorted(self._measured, places)
        self._done, self._total = 0.0, plan.all_subspaces

    def run(self, selection: LowestZ | BestRank) -> None:
        """Offer the plan's subspaces to `selection`, smaller ones first."""
        plan = self._plan
        batches: Iterable[Indices] = all_subspaces(plan.columns, plan.depth, plan.batch)
        for size in range(plan.depth, plan.max_dim + 1):
            # Ranks tie too often to steer by, so the beam follows Z under either score.
            beam = LowestZ(self._rows, plan.width, size) if size < plan.max_dim else None
            for batch in batches:
                found, subspaces = self._standings(batch), np.sort(batch)
                selection.offer(subspaces, found)
                if beam:
                    full = subspaces[:, 0] != ABSENT
                    beam.offer(subspaces[full], Standings(*(field[full] for field in found)))
            if beam:
                children = extensions(beam.subspaces(), plan.columns)
                batches = np.array_split(children, -(-len(children) // plan.batch))

    def _standings(self, subspaces: Indices) -> Standings:
        def advance(share: float) -> None:
            self._done += share * len(subspaces)
            report(STEP, min(self._done / self._total, 1.0))

        logs = log_densities(self._space, subspaces, self._measured, self._asked, advance)
        return standings(logs, self._asked, self._plan.peers, self._plan.rows)
