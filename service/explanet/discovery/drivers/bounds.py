"""The thresholds of a rule: where each fits best, and the shortest that does about as well."""

from dataclasses import dataclass

import numpy as np

from explanet.discovery.drivers.language import Clauses, RuleLanguage, splits
from explanet.discovery.drivers.model import Clause, Trial
from explanet.kernels.clauses import Forces, bin_forces
from explanet.model.metric import Floats

# Thresholds that fit worse by less than this, in units of cost, are as good as the best.
_PLATEAU = 2.0


@dataclass(frozen=True)
class Bound:
    """The lower or the upper threshold of a clause."""

    language: RuleLanguage
    clause: Clause
    is_upper: bool

    def at(self, edge: int) -> Clause:
        start, stop = self._ends
        return Clause(self.clause.axis, range(start, edge) if self.is_upper else range(edge, stop))

    def dropped(self) -> Clause:
        return self.at(self.language.axes[self.clause.axis].axis.named if self.is_upper else 0)

    def at_its_best(self, rest: Clauses, forces: Forces) -> Clause:
        gains = self._gains(rest, forces).astype(np.float32)
        return self.at(int(gains.argmax())) if np.isfinite(gains.max()) else self.clause

    def at_its_shortest(self, rest: Clauses, trial: Trial) -> Clause:
        gains, edge = self._gains(rest, trial.forces), self._ends[self.is_upper]
        worse = np.flatnonzero(gains < gains[edge] - _PLATEAU * trial.noise_price)
        first = int(worse[worse < edge].max(initial=0)) + 1
        last = int(worse[worse > edge].min(initial=len(gains) - 1)) - 1
        return self.at(self.language.axes[self.clause.axis].axis.roundest_edge(first, last))

    @property
    def _ends(self) -> tuple[int, int]:
        return self.clause.bins[0], self.clause.bins[-1] + 1

    def _gains(self, rest: Clauses, forces: Forces) -> Floats:
        """The rule's gain with this bound between each two distinct values."""
        fine, cover = self.language.axes[self.clause.axis], self.language.cover(rest)
        bins = bin_forces(cover, fine.ranks[:, None], np.array([0, fine.axis.width]), forces)
        before = np.zeros((fine.axis.named + 1, bins.shape[1]))
        np.cumsum(bins[: fine.axis.named], axis=0, out=before[1:])
        start, stop = self._ends
        pull, stiffness, weight, _ = (
            before - before[start] if self.is_upper else before[stop] - before
        ).T
        is_allowed = (pull > 0) & (stiffness > 1e-9) & (weight >= self.language.sample.min_weight)
        return np.where(is_allowed, pull**2 / (2 * np.maximum(stiffness, 1e-9)), -np.inf)


def bounds_of(language: RuleLanguage, clause: Clause) -> list[Bound]:
    axis = language.axes[clause.axis].axis
    if not axis.has_thresholds or clause.bins[0] == axis.present:
        return []
    exists = {False: clause.bins[0] > 0, True: clause.bins[-1] + 1 < axis.named}
    return [Bound(language, clause, is_upper) for is_upper in exists if exists[is_upper]]


def shortened(language: RuleLanguage, trial: Trial) -> Trial:
    """The rule with each threshold at the shortest number that fits about as well."""
    for slot in range(len(trial.rule.clauses)):
        for turn in range(len(bounds_of(language, trial.rule.clauses[slot]))):
            clause, rest = splits(trial.rule.clauses)[slot]
            short = bounds_of(language, clause)[turn].at_its_shortest(rest, trial)
            shorter = trial.others.trial(language.rule((*rest, short)))
            if shorter.gain >= trial.gain - 2 * _PLATEAU * trial.noise_price:
                trial = shorter
    return trial
