"""Carry out a plan: measure subspace after subspace, for all the rows asked about at once."""

from collections.abc import Callable, Iterable

import numpy as np

from explanet.kernels.densities import Indices
from explanet.model.progress import report
from explanet.subspaces.answers import Aspect, Points
from explanet.subspaces.density.plan import Plan
from explanet.subspaces.density.selection import BestRank, LowestZ, check_size
from explanet.subspaces.density.space import sampled_space, whole_space
from explanet.subspaces.density.standings import Standings, standings
from explanet.subspaces.density.subspaces import ABSENT, all_subspaces, extensions
from explanet.subspaces.density.sums import log_densities

STEP = "Searching subspaces"

Selector = LowestZ | BestRank


class Survey:
    def __init__(self, points: Points, rows: Indices, plan: Plan, seed: int) -> None:
        self._rows, self._plan = rows, plan
        if plan.peers < plan.rows:
            self._space, self._places = sampled_space(points, rows, plan.neighbours, seed)
        else:
            self._space, self._places = whole_space(points), rows
        self._done, self._total = 0.0, plan.all_subspaces * plan.blocks

    def run(self, new_selection: Callable[[Indices], Selector]) -> list[list[Aspect]]:
        """Each row's aspects, as chosen by a selection that is made for each block of rows."""
        found, aspects = [], 0
        for block in np.array_split(np.arange(len(self._rows)), self._plan.blocks):
            selection = new_selection(self._rows[block])
            self._offer(selection, self._rows[block], self._places[block])
            found += (own := selection.aspects())
            check_size(aspects := aspects + sum(map(len, own)))
        return found

    def _offer(self, selection: Selector, rows: Indices, places: Indices) -> None:
        """Offer the plan's subspaces to `selection`, smaller ones first."""
        plan = self._plan
        batches: Iterable[Indices] = all_subspaces(plan.columns, plan.depth, plan.batch)
        for size in range(plan.depth, plan.max_dim + 1):
            # Ranks tie too often to steer by, so the beam follows Z under either score.
            beam = LowestZ(rows, plan.width, size) if size < plan.max_dim else None
            for batch in batches:
                found, subspaces = self._standings(batch, places), np.sort(batch)
                selection.offer(subspaces, found)
                if beam:
                    full = subspaces[:, 0] != ABSENT
                    beam.offer(subspaces[full], Standings(*(field[full] for field in found)))
            if beam:
                children = extensions(beam.subspaces(), plan.columns)
                batches = np.array_split(children, -(-len(children) // plan.batch))

    def _standings(self, subspaces: Indices, places: Indices) -> Standings:
        def advance(share: float) -> None:
            self._done += share * len(subspaces)
            report(STEP, min(self._done / self._total, 1.0))

        measured = np.union1d(np.arange(self._plan.peers), places)
        asked = np.searchsorted(measured, places)
        logs = log_densities(self._space, subspaces, measured, asked, advance)
        return standings(logs, asked, self._plan.peers, self._plan.rows)
