"""Networks from dense weight matrices."""

import numpy as np

from explanet.network.graph import Network


def network_of(weights):
    weights = np.asarray(weights, float)
    explained, explainer = np.nonzero(weights)
    return Network.from_edges(
        len(weights), explained.astype(np.int32), explainer.astype(np.int32), weights[weights > 0]
    )


def random_weights(count, density, seed=0):
    """Skewed weights, in which nothing explains every seventh node."""
    random = np.random.default_rng(seed)
    weights = random.lognormal(size=(count, count)) * (random.random((count, count)) < density)
    weights[::7] = 0
    return weights


def transitions_of(weights):
    weights = weights + np.diag(~weights.any(axis=1))
    return weights / weights.sum(axis=1, keepdims=True)
