"""How likely one point is under one class, in any subspace S of m columns.

    L = sum over the n rows of exp(-dist2 / (2 h^2)) / (n (sqrt(2 pi) h)^p)
    h = sqrt(mean variance in S) * (4 / ((m + 2) n))^(1 / (m + 4))

The power p is 1 for the "paper" normaliser, and m for a true "density".
"""

from functools import partial
from math import inf, log, pi
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.likelihoods import ROUGH_EXCESS, Floats, Subspaces, add_kernels, weigh
from explanet.kernels.runtime import THREADS, in_parallel
from explanet.subspaces.likelihood.spreads import CELLS_AT_ONCE, Spread

Normaliser = Literal["paper", "density"]

FARTHEST = 1e130
"""A gap of more sds than this counts as this many, so that every log-likelihood is finite."""
CELLS_KEPT = 1 << 25
"""The gaps of a larger class are worked out again for each batch, to bound memory."""
TERMS_WORTH_THREADS = 2_000_000
LOG_ROOT_TWO_PI = log(2 * pi) / 2


class Likelihood:
    """Subspaces index into `spread.columns`.

    With a `sample`, only those rows are summed, at the bandwidths of the whole class.
    """

    def __init__(
        self,
        rows: Floats,
        query: Floats,
        spread: Spread,
        normaliser: Normaliser,
        sample: NDArray[np.intp] | None = None,
    ) -> None:
        self.normaliser, self.log_variances = normaliser, spread.log_variances
        self._query, self._spread = query, spread
        self._rows, self._sample = rows, sample
        self._chunk = max(1, CELLS_KEPT // len(spread.columns))
        self._first_gaps = self._gaps(0)

    def __len__(self) -> int:
        return len(self._rows if self._sample is None else self._sample)

    def put_nearest_first(self) -> None:
        """Order rows by their distance in the full space, so that partial sums grow early."""
        shares = np.exp(self.log_variances - self.log_variances.max())
        order = np.argsort(np.einsum("c,cr->r", shares, self._first_gaps))
        for column in self._first_gaps:
            column[:] = column[order]

    def log(self, subspaces: Subspaces) -> Floats:
        """log L in each subspace."""
        return self._log(subspaces, rough=False)

    def log_above(self, subspaces: Subspaces) -> Floats:
        """A quick upper bound on log L."""
        return self._log(subspaces, rough=True) - ROUGH_EXCESS[0]

    def log_below(self, subspaces: Subspaces, rows: int, enough: Floats) -> Floats:
        """A lower bound on log L from the first `rows` rows, or as few as take it past `enough`."""
        excess = ROUGH_EXCESS[1]
        return self._log(subspaces, rough=True, rows=rows, enough=enough + excess) - excess

    def log_ceiling(self, subspaces: Subspaces, largest: int) -> Floats:
        """A bound on log L in each subspace and all its extensions of up to `largest` columns.

        It holds for the paper's normaliser, if no added column varies more than one already in.
        Distances then only grow and the mean variance only falls, so the widest kernel over
        the narrowest divisor is never beaten.
        """
        size = subspaces.shape[1]
        _, log_totals = weigh(self.log_variances, subspaces)
        widths = [self._width(each) for each in range(size, largest + 1)]
        least_added = self.log_variances.min() + log(largest - size)
        # How much less the mean variance of an extension can be, in logs.
        fall = np.logaddexp(0, least_added - log_totals) + log(size / largest)
        at_widest = self._log(subspaces, rough=True, width=max(widths)) - ROUGH_EXCESS[0]
        return np.asarray(at_widest + log(max(widths) / min(widths)) - fall / 2)

    def _width(self, size: int) -> float:
        """The bandwidth at unit variance."""
        return float((4 / ((size + 2) * len(self._rows))) ** (1 / (size + 4)))

    def _log(
        self,
        subspaces: Subspaces,
        *,
        rough: bool,
        rows: int | None = None,
        enough: Floats | float = inf,
        width: float | None = None,
    ) -> Floats:
        count, size = subspaces.shape
        rows, width = rows or len(self), width or self._width(size)
        weights, log_totals = weigh(self.log_variances, subspaces)
        power = size if self.normaliser == "density" else 1
        log_bandwidths = log(width) + (log_totals - log(size)) / 2
        log_divisors = log(len(self)) + power * (LOG_ROOT_TWO_PI + log_bandwidths)
        log_sums, limits, rate = np.full(count, -inf), enough + log_divisors, size / (2 * width**2)
        threads = min(THREADS, count, 1 + count * rows // TERMS_WORTH_THREADS)
        shares = [slice(count * i // threads, count * (i + 1) // threads) for i in range(threads)]

        def add(gaps: Floats, length: int, s: slice) -> None:
            add_kernels(gaps, length, subspaces[s], weights[s], rate, rough, limits[s], log_sums[s])

        for start in range(0, rows, self._chunk):
            if (log_sums <= limits).any():
                gaps = self._gaps(start) if start else self._first_gaps
                in_parallel(partial(add, gaps, min(self._chunk, rows - start)), shares)
        return np.asarray(log_sums - log_divisors)

    def _gaps(self, start: int) -> Floats:
        """For a chunk of rows, the squared gaps to the query in sds. One line per column."""
        columns, factors, sd, _ = self._spread
        gaps = np.empty((len(columns), min(self._chunk, len(self) - start)))
        step = max(1, CELLS_AT_ONCE // self._rows.shape[1])
        for first in range(0, gaps.shape[1], step):
            out = gaps[:, first : first + step]
            part = slice(start + first, start + first + out.shape[1])
            rows = self._rows[part if self._sample is None else self._sample[part]]
            with np.errstate(over="ignore"):
                in_sds = (rows[:, columns] * factors - self._query[columns] * factors) / sd
                np.minimum(np.square(in_sds).T, FARTHEST**2, out=out)
        return gaps
