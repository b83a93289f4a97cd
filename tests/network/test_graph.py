import numpy as np
import pytest

from explanet.network.graph import Network
from tests.network.cases import network_of, random_weights, transitions_of


@pytest.mark.parametrize(
    "weights",
    [np.zeros((0, 0)), np.zeros((3, 3)), random_weights(29, 0.1), random_weights(30, 0.5) + 1],
    ids=["no nodes", "no edges", "some unexplained", "all explained"],
)
def test_rows_are_normalised_and_unexplained_nodes_keep_the_walk(weights):
    network = network_of(weights)

    matrix = np.zeros_like(weights)
    explained = np.repeat(np.arange(network.count), np.diff(network.offsets))
    matrix[explained, network.explainers] = network.transitions
    np.testing.assert_allclose(matrix, transitions_of(weights), rtol=1e-14)


def test_a_step_shared_among_cores_is_the_matrix_product():
    weights = random_weights(1300, 0.9)
    mass = np.random.default_rng(1).random(1300)
    np.testing.assert_allclose(
        network_of(weights).step(mass), mass @ transitions_of(weights), rtol=1e-12
    )


@pytest.mark.parametrize(("explained", "explainer"), [(2, 0), (-1, 0), (0, 2), (0, -1)])
def test_an_edge_to_an_unknown_node_is_refused(explained, explainer):
    with pytest.raises(ValueError, match="not among the 2"):
        Network.from_edges(2, np.int32([explained]), np.int32([explainer]), np.ones(1))
