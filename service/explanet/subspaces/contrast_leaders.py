"""The subspaces of highest contrast so far, and the neighbourhood bounds that guard them."""

from math import inf

import numpy as np

from explanet.kernels.likelihoods import Floats, Subspaces
from explanet.subspaces.answers import Contrast
from explanet.subspaces.likelihood import Likelihood

DECIMALS = 9
"""Log contrasts that agree to this many decimals tie."""
NEAR_SHARE, NEAR_ROWS = 0.02, 32
"""The neighbourhood: this share of the unlike class, but at least this many rows."""


def slack(*logs: Floats | float) -> Floats:
    """The margin by which a bound must miss, so that neither a tie nor rounding is cut."""
    return np.asarray(10.0 ** (1 - DECIMALS) + 1e-12 * sum(np.abs(each) for each in logs))


def _order(contrast: Contrast) -> tuple[float, int, tuple[int, ...]]:
    return -round(contrast.log_contrast, DECIMALS), len(contrast.columns), contrast.columns


class Leaders:
    """The best `top` subspaces on offer whose log-likelihood under `like` reaches `floor`."""

    def __init__(self, like: Likelihood, unlike: Likelihood, top: int, floor: float) -> None:
        self.like, self.unlike, self.top, self.floor = like, unlike, top, floor
        self.found: list[Contrast] = []
        self._near_rows = min(len(unlike), max(NEAR_ROWS, int(NEAR_SHARE * len(unlike))))

    def with_room_for(self, top: int) -> "Leaders":
        """An empty list under the same rules."""
        return Leaders(self.like, self.unlike, top, self.floor)

    def offer(self, subspaces: Subspaces) -> Floats:
        """Admit those that belong, and return the log-likelihood of each under `like`."""
        log_like = self.like.log(subspaces)
        alive = np.flatnonzero(log_like >= self.floor)
        # The nearest rows give a part of the unlike sum, and so bound the contrast from above.
        bounds = log_like[alive] - self.unlike.log(subspaces[alive], rows=self._near_rows)
        # The most promising go first, to raise the bar for the others.
        promising = np.zeros(len(alive), bool)
        promising[highest(bounds, 2 * self.top)] = True
        for turn in (promising, ~promising):
            bar = self._bar - slack(self._bar, log_like[alive])
            due = turn & (bounds >= bar)
            self._finish(subspaces[alive[due]], log_like[alive[due]], bar[due])
        return log_like

    def admit(self, contrasts: list[Contrast]) -> None:
        self.found = sorted(self.found + contrasts, key=_order)[: self.top]

    @property
    def _bar(self) -> float:
        return self.found[-1].log_contrast if len(self.found) == self.top else -inf

    def _finish(self, subspaces: Subspaces, log_like: Floats, bar: Floats) -> None:
        """Sum the unlike class, for as long as the contrast can still reach the bar."""
        if not len(subspaces):
            return
        enough = log_like - bar
        log_unlike = self.unlike.log(subspaces, enough=enough + slack(enough))
        whole = np.flatnonzero(log_unlike <= enough)
        contrasts, columns = log_like[whole] - log_unlike[whole], np.sort(subspaces[whole])
        best = np.lexsort((*columns.T[::-1], -contrasts.round(DECIMALS)))[: self.top]
        numbers = np.column_stack([contrasts, log_like[whole], log_unlike[whole]])
        lines = zip(columns[best].tolist(), numbers[best].tolist(), strict=True)
        self.admit([Contrast(tuple(subspace), *values) for subspace, values in lines])


def highest(values: Floats, count: int) -> np.ndarray:
    """The positions of the highest values, in no order."""
    return (
        np.argpartition(-values, count)[:count] if count < len(values) else np.arange(len(values))
    )
