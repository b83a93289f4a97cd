import os
from dataclasses import replace
from uuid import uuid4

import pytest

from tests.postgres import find_programs, running_cluster

pytest.register_assert_rewrite("tests.large", "tests.tables")


@pytest.fixture(scope="session")
def postgres_cluster():
    programs = find_programs()
    if programs is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("PostgreSQL's server is not installed. On Debian: apt-get install postgresql")
    with running_cluster(programs) as database:
        yield database


@pytest.fixture
def postgres(postgres_cluster):
    """An empty database, with `.url`, `.execute(sql)`, `.psql(sql)` and `.connect()`."""
    name = f"test_{uuid4().hex}"
    postgres_cluster.execute(f"CREATE DATABASE {name}")
    yield replace(postgres_cluster, name=name)
    postgres_cluster.execute(f"DROP DATABASE {name} WITH (FORCE)")
