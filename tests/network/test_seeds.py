import itertools

import numpy as np
import pytest

from explanet.network import seeds
from explanet.network.seeds import select_seeds
from tests.network.cases import network_of, random_weights, transitions_of


def exact_spread(transitions):
    """The expected spread of a list of seeds, by running the cascade on every set of live edges."""
    explained, explainer = np.nonzero(transitions)
    chances = transitions[explained, explainer]
    worlds = np.array(list(itertools.product([False, True], repeat=len(chances))))
    likelihood = np.where(worlds, chances, 1 - chances).prod(axis=1)

    def spread(nodes):
        active = np.zeros((len(worlds), len(transitions)), bool)
        active[:, nodes] = True
        for _, edge in itertools.product(transitions, range(len(chances))):
            active[:, explained[edge]] |= worlds[:, edge] & active[:, explainer[edge]]
        return likelihood @ active.sum(axis=1)

    return spread


@pytest.mark.parametrize("seed", range(5))
def test_each_seed_adds_the_most_and_its_gain_is_right(seed):
    random = np.random.default_rng(seed)
    weights = np.zeros((6, 6))
    weights.flat[random.choice(36, 12, replace=False)] = random.lognormal(size=12)
    spread = exact_spread(transitions_of(weights))

    nodes, gains = select_seeds(network_of(weights), 3, seed)

    for rank in range(3):
        earlier = nodes[:rank].tolist()
        added = [spread([*earlier, node]) - spread(earlier) for node in range(6)]
        assert gains[rank] == pytest.approx(added[nodes[rank]], abs=0.02)
        assert gains[rank] == pytest.approx(max(added), abs=0.02)


def test_certain_edges_always_fire():
    nodes, gains = select_seeds(network_of(np.eye(300, k=1)), 2, seed=0)
    assert (nodes.tolist(), gains.tolist()) == ([299, 0], [300, 0])


def test_ties_go_to_the_lowest_id_and_no_node_is_picked_twice():
    nodes, gains = select_seeds(network_of(np.eye(4)), 20, seed=0)
    assert (nodes.tolist(), gains.tolist()) == ([0, 1, 2, 3], [1, 1, 1, 1])


@pytest.mark.parametrize(("count", "k"), [(0, 5), (5, 0)])
def test_there_may_be_no_seeds(count, k):
    nodes, gains = select_seeds(network_of(np.eye(count)), k, seed=0)
    assert len(nodes) == len(gains) == 0


def test_neither_cores_nor_rounding_change_the_answer(monkeypatch):
    weights = random_weights(200, 0.02)
    noisy = weights * (1 + 1e-12 * np.random.default_rng(1).normal(size=weights.shape))
    expected = select_seeds(network_of(weights), 20, seed=7)

    for threads in (1, 5):
        monkeypatch.setattr(seeds, "THREADS", threads)
        np.testing.assert_array_equal(select_seeds(network_of(noisy), 20, seed=7), expected)
    assert not np.array_equal(select_seeds(network_of(weights), 20, seed=8).gains, expected.gains)
