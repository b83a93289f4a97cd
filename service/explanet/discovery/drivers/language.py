"""Every rule that a driver may be, and the best condition to add to one."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce

import numpy as np
from numpy.typing import NDArray

from explanet.discovery.drivers.axes import FineAxis
from explanet.discovery.drivers.model import CONDITION_MARGIN, Clause, Rule
from explanet.discovery.drivers.sample import Sample, pack
from explanet.discovery.significance import SearchSpace
from explanet.kernels.clauses import Forces, best_clauses, bin_forces
from explanet.model.description import Condition, Description
from explanet.model.metric import Floats

Clauses = tuple[Clause, ...]
Bitmap = NDArray[np.uint64]


class RuleLanguage:
    def __init__(self, sample: Sample, axes: Sequence[FineAxis], space: SearchSpace) -> None:
        self.sample, self.axes, self.space = sample, axes, space
        self.offsets = np.cumsum([0, *(len(axis.edges) - 1 for axis in axes)])
        self._codes = np.column_stack([axis.scan_codes for axis in axes])
        self._layouts = np.array([axis.layout for axis in axes], np.int64)
        self._costs = np.concatenate([self._scan_costs(axis) for axis in axes])
        self._everything = pack(np.ones(len(sample), bool))
        self._clause = lru_cache(2_000)(self._condition_and_cover)
        self._rule = lru_cache(2_000)(self._new_rule)

    def rule(self, clauses: Iterable[Clause]) -> Rule:
        return self._rule(_in_order(clauses))

    def _new_rule(self, in_order: Clauses) -> Rule:
        description = Description(self._clause(clause)[0] for clause in in_order)
        return Rule(description, self.cover(in_order), self.space.cost(description), in_order)

    def rules(self, candidates: Iterable[Clauses]) -> list[Rule]:
        """The distinct rules among these, without clauses that hold always or never."""
        proper = (
            _in_order(each for each in own if 0 < len(each.bins) < self.axes[each.axis].axis.width)
            for own in candidates
        )
        return [self.rule(clauses) for clauses in dict.fromkeys(proper) if clauses]

    def cover(self, clauses: Clauses) -> Bitmap:
        return reduce(np.bitwise_and, (self._clause(each)[1] for each in clauses), self._everything)

    def scan(self, within: Clauses, forces: Forces) -> Floats:
        """The forces on each axis's scan bins, from `offsets[axis]` on."""
        return bin_forces(self.cover(within), self._codes, self.offsets, forces)

    def best_clauses(
        self, within: Clauses, forces: Forces, price: float, most: int
    ) -> list[Clause]:
        """The best condition on each of the best axes that `within` leaves free."""
        bins, costs = self.scan(within, forces), self._costs * price
        scores, chosen = best_clauses(
            bins, self.offsets, self._layouts, costs, self.sample.min_weight
        )
        scores[[clause.axis for clause in within]] = -np.inf
        # Single precision makes ties of scores that differ by rounding.
        order = np.argsort(-scores.astype(np.float32), kind="stable")[: np.isfinite(scores).sum()]
        clauses = []
        for axis in order[:most].tolist():
            runs = np.flatnonzero(chosen[self.offsets[axis] : self.offsets[axis + 1]])
            clauses.append(Clause(axis, self.axes[axis].bins_of_runs(runs)))
        return clauses

    def _condition_and_cover(self, clause: Clause) -> tuple[Condition, Bitmap]:
        fine = self.axes[clause.axis]
        return fine.axis.condition(clause.bins), pack(fine.selects(clause.bins))

    def _scan_costs(self, fine: FineAxis) -> list[float]:
        choices = self.space.fields[fine.axis.field]
        cost = choices.run_cost if fine.axis.is_ordered else choices.set_cost
        return [cost(count) + CONDITION_MARGIN for count in range(len(fine.edges) - 1)]


def splits(clauses: Clauses) -> list[tuple[Clause, Clauses]]:
    """Each clause, with the others."""
    return [(clause, clauses[:at] + clauses[at + 1 :]) for at, clause in enumerate(clauses)]


def _in_order(clauses: Iterable[Clause]) -> Clauses:
    return tuple(sorted(clauses, key=lambda clause: clause.axis))
