"""The subspaces of highest contrast so far, and the neighbourhood bounds that guard them."""

from math import inf

import numpy as np

from explanet.kernels.likelihoods import Floats, Subspaces
from explanet.subspaces.answers import Contrast
from explanet.subspaces.likelihood.sums import Likelihood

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
        """Admit those that belong. Returns an upper bound on each one's likelihood, as a log."""
        log_like = self.like.log_above(subspaces)
        alive = np.flatnonzero(log_like + slack(log_like) >= self.floor)
        # A part of the unlike sum bounds the contrast from above. The nearest rows often suffice.
        for rows in (self._near_rows, len(self.unlike)):
            enough = self._enough(log_like[alive])
            log_unlike = self.unlike.log_below(subspaces[alive], rows, enough)
            # The most promising are scored at once, to raise the bar for the others.
            promising = highest(log_like[alive] - log_unlike, self.top)
            self.score(subspaces[alive[promising[log_unlike[promising] <= enough[promising]]]])
            undecided = log_unlike <= self._enough(log_like[alive])
            undecided[promising] = False
            alive = alive[undecided]
        self.score(subspaces[alive])
        return log_like

    def score(self, subspaces: Subspaces) -> None:
        """Admit those that belong, without the help of bounds."""
        if not len(subspaces):
            return
        log_like, log_unlike = self.like.log(subspaces), self.unlike.log(subspaces)
        contrasts, columns = log_like - log_unlike, np.sort(subspaces)
        order = np.lexsort((*columns.T[::-1], -contrasts.round(DECIMALS)))
        best = order[log_like[order] >= self.floor][: self.top]
        numbers = np.column_stack([contrasts, log_like, log_unlike])
        lines = zip(columns[best].tolist(), numbers[best].tolist(), strict=True)
        self.admit([Contrast(tuple(subspace), *values) for subspace, values in lines])

    def admit(self, contrasts: list[Contrast]) -> None:
        self.found = sorted(self.found + contrasts, key=_order)[: self.top]

    def _enough(self, log_like: Floats) -> Floats:
        """The log-likelihood under `unlike` past which a subspace is behind all the leaders."""
        bar = self.found[-1].log_contrast if len(self.found) == self.top else -inf
        return log_like - bar + slack(log_like, bar)


def highest(values: Floats, count: int) -> np.ndarray:
    """The positions of the highest values, in no order."""
    return (
        np.argpartition(-values, count)[:count] if count < len(values) else np.arange(len(values))
    )
