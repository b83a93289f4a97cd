import pytest

import explanet
from tests.service.orders import orders
from tests.serving import serving


@pytest.fixture
def workspace(tmp_path):
    return explanet.Workspace(tmp_path / "workspace")


@pytest.fixture
def source(tmp_path):
    orders().to_parquet(file := tmp_path / "orders.parquet")
    return file


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A running server whose analysis "orders" has a result. Tests leave that one as it is."""
    folder = tmp_path_factory.mktemp("served")
    orders().to_csv(folder / "orders.csv", index=False)
    home = explanet.Workspace(folder / "workspace")
    home.add("orders", folder / "orders.csv", target="returned")
    home.refresh("orders")
    with serving(home, "--sql-rows", "5000", "--sql-memory", "200MB") as running:
        yield running
