"""A row's exact best rank, without every density in every subspace.

A subspace is cut once enough rows are known to be sparser than the row. The few subspaces that
survive are measured in full. How well this works depends on the row, so the search counts its
work and gives up when a budget is spent.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from explanet.kernels.densities import Floats, Indices, find_sparser
from explanet.kernels.runtime import THREADS, in_parallel
from explanet.model.progress import report
from explanet.subspaces.answers import Aspect, Points
from explanet.subspaces.density.grids import AXES, FINE, MEDIUM, Estimates, Grids, Mesh
from explanet.subspaces.density.plan import Plan
from explanet.subspaces.density.selection import Minimal
from explanet.subspaces.density.space import whole_space
from explanet.subspaces.density.standings import TIE, standings
from explanet.subspaces.density.subspaces import ABSENT, all_subspaces
from explanet.subspaces.density.sums import log_densities
from explanet.subspaces.density.survey import STEP

TERM_COST = 2.5e-9
VISIT_COST, VISIT_COST_PER_ROW = 15e-6, 4e-9
COARSE_COST_PER_ROW, COARSE_COST_PER_CELL = 40e-9, 12e-9
FINE_COST_PER_ROW, FINE_COST_PER_NODE = 500e-9, 1e-9

GRID_FROM_ROWS = 3_000
# These three bound the memory.
MOST_ROWS, MOST_VALUES, MOST_SUBSPACE_CELLS = 1_000_000, 20_000_000, 8_000_000


class OverBudgetError(Exception):
    """The cuts do not save enough."""


def pruned_search(
    points: Points, rows: Indices, plan: Plan, budget: float
) -> list[list[Aspect]] | None:
    """Each row's minimal subspaces of best rank, or None if they cost more than `budget`."""
    count = plan.all_subspaces
    least_cost = len(rows) * count * (VISIT_COST + plan.rows * VISIT_COST_PER_ROW)
    if (
        least_cost > budget
        or plan.rows > MOST_ROWS
        or points.size > MOST_VALUES
        or count * plan.max_dim > MOST_SUBSPACE_CELLS
    ):
        return None
    search = PrunedSearch(points, plan.max_dim, count)
    found = []
    try:
        for done, row in enumerate(rows.tolist()):
            # What a row leaves of its share goes to the next.
            search.budget += (budget - least_cost) / len(rows)
            for share in search.run(row, minimal := Minimal()):
                report(STEP, (done + share) / len(rows))
            found.append(minimal.aspects())
    except OverBudgetError:
        return None
    return found


class PrunedSearch:
    def __init__(self, points: Points, max_dim: int, count: int) -> None:
        self.budget = 0.0
        self._rows = len(points)
        self._space = whole_space(points)
        self._grids = Grids(self._space)
        self._subspaces = next(all_subspaces(points.shape[1], max_dim, count))
        self._sizes = (self._subspaces != ABSENT).sum(axis=1)
        self._commonness = np.empty(points.shape[::-1], np.uint8)
        for column, line in enumerate(self._commonness):
            line[:] = np.clip(16 * np.log(self._grids.upper_bounds([column])), 0, 255)

    def run(self, row: int, minimal: Minimal) -> Iterator[float]:
        """Fill `minimal`, and yield the share that is done now and then."""
        logs = log_densities(self._space, self._subspaces, np.array([row]), np.array([0]))[:, 0]
        order = np.lexsort((logs, self._sizes))
        # The sparsest subspace of each size sets a rank that few of the others can match.
        seeds = order[np.flatnonzero(np.diff(self._sizes, prepend=0))].tolist()
        seeded = Minimal()
        measured = {seed: self._try(row, seed, logs[seed], seeded) for seed in seeds}
        minimal.best = seeded.best
        self._forecast(minimal.best)
        for done, index in enumerate(order.tolist()):
            if index not in measured:
                self._try(row, index, logs[index], minimal)
            elif aspect := measured[index]:
                minimal.offer(aspect)
            if done % 64 == 0:
                yield done / len(order)

    def _try(self, row: int, index: int, own: float, minimal: Minimal) -> Aspect | None:
        """Measure a subspace and offer it, unless it can be cut."""
        subspace = self._subspaces[index, -self._sizes[index] :]
        columns = tuple(subspace.tolist())
        if self._has_sparser(subspace, own, minimal.rank_to_match(columns)):
            return None
        logs = self._log_densities(subspace, row, own)
        rank, ties, z, density = standings(logs[None], np.array([row]), self._rows, self._rows)
        aspect = Aspect(row, columns, rank.item(), ties.item(), z.item(), density.item())
        minimal.offer(aspect)
        return aspect

    def _has_sparser(self, subspace: Indices, own: float, wanted: int) -> bool:
        """True only if at least `wanted` rows are sparser than the log density `own`."""
        if wanted == 0:
            return True
        if wanted >= self._rows or own == -np.inf:
            return False
        level = own - 2 * TIE - 1e-12 * abs(own)  # clear of ties and of rounding
        screen_cost = self._screen_cost(subspace)
        if self._scan_cost(wanted) < screen_cost:
            most_terms = int(min(screen_cost, self.budget) / TERM_COST)
            values, stretch, _ = self._space
            found, terms = find_sparser(
                values, stretch, self._commonness, subspace, level, wanted, most_terms
            )
            self._spend(terms * TERM_COST)
            if found or terms <= most_terms:
                return found
        self._spend(screen_cost)
        bounds = self._grids.upper_bounds(subspace.tolist())
        if np.count_nonzero(bounds < 1 + np.exp(level)) >= wanted:
            return True
        # Those bounds are too loose for a row in a dense place, which most rows come close to.
        densities, errors = self._estimates(subspace, MEDIUM)
        return bool(np.count_nonzero(densities + errors < np.exp(level)) >= wanted)

    def _log_densities(self, subspace: Indices, row: int, own: float) -> Floats:
        """Of every row: exact if it is near `own`, and otherwise close and on the right side."""
        if not self._has_grid(subspace):
            return self._exact(subspace, np.arange(self._rows))
        densities, errors = self._estimates(subspace, FINE)
        level = np.exp(own)
        unsure = np.abs(densities - level) <= errors + 2 * TIE * level
        unsure[row] = True
        with np.errstate(divide="ignore"):
            logs: Floats = np.log(np.maximum(densities, 0))
        # Rows with the same values have the same density, and a tie can hold thousands.
        rows = np.flatnonzero(unsure)
        values = self._space.values[np.ix_(subspace, rows)]
        _, firsts, copies = np.unique(values, axis=1, return_index=True, return_inverse=True)
        logs[rows] = self._exact(subspace, rows[firsts])[copies.ravel()]
        return logs

    def _estimates(self, subspace: Indices, mesh: Mesh) -> Estimates:
        nodes = mesh.run ** len(subspace)
        self._spend(self._rows * (FINE_COST_PER_ROW + nodes * FINE_COST_PER_NODE))
        return self._grids.estimates(subspace.tolist(), mesh)

    def _exact(self, subspace: Indices, rows: Indices) -> Floats:
        cost = self._scan_cost(len(rows))
        self._spend(cost)
        parts = np.array_split(rows, THREADS if cost > 0.01 else 1)
        return np.concatenate(in_parallel(partial(self._space.log_densities, subspace), parts))

    def _has_grid(self, subspace: Indices) -> bool:
        return len(subspace) <= AXES and self._rows >= GRID_FROM_ROWS

    def _scan_cost(self, rows: int) -> float:
        return rows * self._rows * TERM_COST

    def _screen_cost(self, subspace: Indices) -> float:
        if not self._has_grid(subspace):
            return np.inf
        cells = self._grids.coarse_cells(subspace.tolist())
        return self._rows * COARSE_COST_PER_ROW + cells * COARSE_COST_PER_CELL

    def _forecast(self, best: int) -> None:
        """Give up at once if cutting the largest subspaces alone is likely to cost too much."""
        each = min(self._scan_cost(best), self._screen_cost(self._subspaces[-1]))
        if each * np.count_nonzero(self._sizes == self._sizes[-1]) > self.budget:
            raise OverBudgetError

    def _spend(self, cost: float) -> None:
        self.budget -= cost
        if self.budget < 0:
            raise OverBudgetError
