"""The explanation network, as the chances of a walk from each subgroup to its explainers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from explanet.kernels.runtime import in_parallel
from explanet.kernels.walks import Floats, Nodes, Offsets, node_spans, normalise_rows, push_mass


@dataclass(frozen=True, eq=False)
class Network:
    """The transition matrix A in compressed rows, each of which sums to 1.

    For e in `offsets[S]:offsets[S + 1]`, A[S, `explainers[e]`] is `transitions[e]`.
    """

    offsets: Offsets
    explainers: Nodes
    transitions: Floats

    @classmethod
    def from_edges(cls, count: int, explained: Nodes, explainer: Nodes, weight: Floats) -> Self:
        """The network of positive weights, which come sorted by `explained`, then `explainer`.

        A subgroup that nothing explains keeps the walk.

        >>> network = Network.from_edges(2, np.array([0, 0]), np.array([0, 1]), np.array([1., 3.]))
        >>> network.explainers.tolist(), network.transitions.tolist()
        ([0, 1, 1], [0.25, 0.75, 1.0])
        """
        # With keys of another type, NumPy would first convert the whole edge list.
        offsets = np.searchsorted(explained, np.arange(count + 1, dtype=explained.dtype))
        explainers = np.ascontiguousarray(explainer, np.int32)
        weights = np.ascontiguousarray(weight, np.float64)
        # The kernels trust these ids. Seen as unsigned, a negative one is too large as well.
        if offsets[-1] - offsets[0] != len(weights) or (
            len(explainers) and explainers.view(np.uint32).max() >= count
        ):
            raise ValueError(f"An edge names a node that is not among the {count} given.")

        unexplained = np.flatnonzero(np.diff(offsets) == 0)
        if len(unexplained):
            explainers = np.insert(explainers, offsets[unexplained], unexplained)
            weights = transitions = np.insert(weights, offsets[unexplained], 1.0)
            offsets += np.searchsorted(unexplained, np.arange(count + 1))
        else:
            transitions = np.empty_like(weights)
        in_parallel(
            lambda span: normalise_rows(offsets, weights, transitions, *span), node_spans(offsets)
        )
        return cls(offsets, explainers, transitions)

    @property
    def count(self) -> int:
        """The number of nodes."""
        return len(self.offsets) - 1

    def step(self, mass: Floats) -> Floats:
        """Where the walk's mass lies one step later: A transposed, times `mass`."""
        parts = in_parallel(
            lambda span: push_mass(self.offsets, self.explainers, self.transitions, mass, *span),
            node_spans(self.offsets),
        )
        return sum(parts, np.zeros(self.count))
