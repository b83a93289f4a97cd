import networkx as nx
import numpy as np
import pytest

from explanet.network.pagerank import pagerank, teleportation
from tests.network.cases import network_of, random_weights, transitions_of


@pytest.mark.parametrize("alpha", [0, 0.7, 0.99])
@pytest.mark.parametrize("kind", ["nracc", "uniform", "size", "effect"])
def test_pagerank_agrees_with_networkx(kind, alpha):
    random = np.random.default_rng(3)
    weights = random_weights(60, 0.1)
    scores = {
        "nracc": random.normal(size=60),
        "size": random.integers(1, 999, 60),
        "effect": random.normal(size=60),
    }
    expected = nx.pagerank(
        nx.from_numpy_array(transitions_of(weights), create_using=nx.DiGraph),
        alpha,
        personalization=dict(enumerate(scores.get(kind, np.ones(60)).clip(0))),
        tol=1e-16,
        max_iter=10_000,
    )

    found = pagerank(network_of(weights), teleportation(kind, **scores), alpha)

    np.testing.assert_allclose(found, list(expected.values()), rtol=0, atol=1e-12)


def test_teleportation_is_uniform_when_no_score_is_positive():
    assert teleportation("nracc", nracc=[-1, 0], size=[1, 9], effect=[1, 9]).tolist() == [0.5, 0.5]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("count", "density"), [(5, 0.3), (40, 0.04), (150, 0.01), (150, 0.5)])
def test_without_teleporting_it_is_the_long_run_share_of_time(count, density, seed):
    weights = random_weights(count, density, seed)
    start = np.random.default_rng(seed).dirichlet(np.ones(count))
    # A walk that rests half the time spends it in the same shares, and does not oscillate.
    limit = (np.eye(count) + transitions_of(weights)) / 2
    for _ in range(40):
        limit = transitions_of(limit @ limit)

    np.testing.assert_allclose(pagerank(network_of(weights), start, 1), start @ limit, atol=1e-10)


@pytest.mark.parametrize("count", [2, 3, 50, 250])
def test_without_teleporting_a_cycle_shares_evenly_and_a_path_drains(count):
    start = np.eye(count)[0]
    cycle, path = np.roll(np.eye(count), 1, axis=1), np.eye(count, k=1)

    np.testing.assert_allclose(pagerank(network_of(cycle), start, 1), 1 / count, atol=1e-12)
    np.testing.assert_allclose(pagerank(network_of(path), start, 1), start[::-1], atol=1e-12)


def test_nodes_that_the_walk_treats_alike_tie_exactly():
    weights = random_weights(37, 0.5)
    weights[:, -1] = weights[:, 1]
    scores = pagerank(network_of(weights), np.full(37, 1 / 37), 0.7)
    assert scores[1] == scores[-1]


def test_an_empty_network_has_no_scores():
    teleport = teleportation("size", nracc=[], size=[], effect=[])
    assert pagerank(network_of(np.zeros((0, 0))), teleport, 0.7).shape == (0,)
