"""Keep each row's best subspaces as they go by, under either score."""

from itertools import combinations

import numpy as np

from explanet.kernels.densities import Indices
from explanet.model.errors import LimitError
from explanet.subspaces.answers import Aspect
from explanet.subspaces.density.standings import Standings
from explanet.subspaces.density.subspaces import ABSENT, columns_of

Z_DECIMALS = 9
"""Z-scores that agree this far are tied."""
MOST_ASPECTS = 1_000_000


def check_size(aspects: int) -> None:
    if aspects > MOST_ASPECTS:
        raise LimitError(
            f"The answer would hold more than {MOST_ASPECTS:,} aspects. "
            "Ask about fewer rows, or lower top or max_dim."
        )


class LowestZ:
    """The `top` subspaces of lowest Z-score for each of `rows`."""

    def __init__(self, rows: Indices, top: int, max_dim: int) -> None:
        self._rows, self._top = rows, top
        self._cutoffs = np.full(len(rows), np.inf)
        fields = [("asked", "i4"), ("columns", "i4", (max_dim,)), ("rank", "i4"), ("ties", "i4")]
        self._kept = np.empty(0, [*fields, ("z", "f8"), ("density", "f8")])

    def offer(self, subspaces: Indices, standings: Standings) -> None:
        z = standings.z.round(Z_DECIMALS)
        if len(z) > self._top:
            last = np.partition(z, self._top - 1, axis=0)[self._top - 1]
            self._cutoffs = np.minimum(self._cutoffs, last)
        subspace, asked = np.nonzero(z <= self._cutoffs)
        new = np.empty(len(asked), self._kept.dtype)
        new["asked"], new["columns"] = asked, ABSENT
        new["columns"][:, -subspaces.shape[1] :] = subspaces[subspace]
        for field, values in standings._asdict().items():
            new[field] = values[subspace, asked]
        kept = np.concatenate([self._kept, new])
        keys = (*kept["columns"].T[::-1], kept["z"].round(Z_DECIMALS), kept["asked"])
        kept = kept[np.lexsort(keys)]
        place = np.arange(len(kept)) - np.searchsorted(kept["asked"], kept["asked"])
        self._kept = kept[place < self._top]

    def subspaces(self) -> Indices:
        return self._kept["columns"].astype(np.intp)

    def aspects(self) -> list[list[Aspect]]:
        found: list[list[Aspect]] = [[] for _ in self._rows]
        fields = (self._kept[field].tolist() for field in ("asked", "columns", *Standings._fields))
        for asked, line, *standing in zip(*fields, strict=True):
            found[asked].append(Aspect(int(self._rows[asked]), columns_of(line), *standing))
        return found


class Minimal:
    """One row's subspaces of best rank with no subset of that rank. Offer smaller ones first."""

    def __init__(self) -> None:
        self.best = int(np.iinfo(np.int32).max)
        self.kept: dict[tuple[int, ...], Aspect] = {}

    def rank_to_match(self, columns: tuple[int, ...]) -> int:
        """The worst rank at which these columns would be kept."""
        if len(self.kept) < 2 ** len(columns):
            has_subset = any(map(set(columns).issuperset, self.kept))
        else:
            has_subset = any(
                subset in self.kept
                for size in range(1, len(columns) + 1)
                for subset in combinations(columns, size)
            )
        return self.best - has_subset

    def offer(self, aspect: Aspect) -> None:
        if aspect.rank < self.best:
            self.best, self.kept = aspect.rank, {}
        if aspect.rank <= self.rank_to_match(aspect.columns):
            self.kept[aspect.columns] = aspect

    def aspects(self) -> list[Aspect]:
        return sorted(self.kept.values(), key=lambda each: (len(each.columns), each.columns))


class BestRank:
    """The minimal subspaces of best rank for each of `rows`."""

    def __init__(self, rows: Indices) -> None:
        self._rows: list[int] = rows.tolist()
        self._minimal = [Minimal() for _ in rows]

    def offer(self, subspaces: Indices, standings: Standings) -> None:
        best = np.minimum(standings.rank.min(axis=0), [each.best for each in self._minimal])
        reaches_best = standings.rank == best
        for subspace in np.flatnonzero(reaches_best.any(axis=1)):
            columns = columns_of(subspaces[subspace].tolist())
            asked = np.flatnonzero(reaches_best[subspace])
            fields = (field[subspace, asked].tolist() for field in standings)
            for at, *standing in zip(asked.tolist(), *fields, strict=True):
                self._minimal[at].offer(Aspect(self._rows[at], columns, *standing))
        check_size(sum(len(each.kept) for each in self._minimal))

    def aspects(self) -> list[list[Aspect]]:
        return [each.aspects() for each in self._minimal]
