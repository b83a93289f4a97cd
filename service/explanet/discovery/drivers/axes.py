"""The sample on finer axes than the search has: every threshold, and the rare levels too."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from explanet.discovery.axis import Axis
from explanet.discovery.census import axis_of
from explanet.discovery.columns import MAX_LEVELS
from explanet.discovery.drivers.sample import Sample
from explanet.kernels.binning import equal_frequency_edges
from explanet.model.metric import Integers

_SCAN_BINS = 64


@dataclass(frozen=True)
class FineAxis:
    axis: Axis
    ranks: NDArray[np.int32]
    """Each sampled row's bin of `axis`."""

    @classmethod
    def of(cls, exact: Axis, column: pa.Array, sample: Sample) -> Self:
        """`column` holds the sample's values."""
        axis = exact if exact.has_thresholds else exact.commonest_levels(MAX_LEVELS)
        if sample.is_partial and exact.has_thresholds and exact.named > MAX_LEVELS:
            seen = axis_of(exact.field, column)
            if seen.named:
                axis = replace(exact, lows=seen.lows, highs=seen.highs, counts=seen.counts)
        return cls(axis, axis.bins_of(column).astype(np.int32))

    @cached_property
    def edges(self) -> Integers:
        """A scan of all axes looks at these runs of bins. Thresholds are then moved exactly."""
        axis = self.axis
        if not axis.has_thresholds or axis.named <= 2 * _SCAN_BINS:
            return np.arange(axis.width + 1)
        edges = equal_frequency_edges(axis.counts, _SCAN_BINS)
        return np.append(edges, axis.width) if axis.missing else edges

    @property
    def scan_codes(self) -> NDArray[np.int32]:
        runs = np.repeat(np.arange(len(self.edges) - 1, dtype=np.int32), np.diff(self.edges))
        return runs[self.ranks]

    @property
    def layout(self) -> tuple[int, int, bool]:
        """As `kernels.clauses` reads it."""
        present = len(self.edges) - 1 - (self.axis.missing > 0)
        return present - (self.axis.others > 0), present, self.axis.is_ordered

    def bins_of_runs(self, runs: Integers) -> range | tuple[int, ...]:
        if self.axis.is_ordered:
            return range(self.edges[runs[0]], self.edges[runs[-1] + 1])
        return tuple(runs.tolist())

    def selects(self, bins: range | tuple[int, ...]) -> NDArray[np.bool]:
        if isinstance(bins, range):
            return (self.ranks >= bins.start) & (self.ranks < bins.stop)
        chosen = np.zeros(self.axis.width, bool)
        chosen[list(bins)] = True
        return chosen.take(self.ranks)
