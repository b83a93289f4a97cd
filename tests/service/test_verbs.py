"""One suite for both `Workspace` and the client."""

from uuid import uuid4

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import explanet
from tests.service.orders import orders


@pytest.fixture(params=["workspace", "client"])
def service(request, server):
    if request.param == "workspace":
        yield server.workspace
    else:
        with server.client() as client:
            yield client


@pytest.fixture
def name():
    return f"a{uuid4().hex}"


@pytest.fixture(scope="module")
def expected():
    return explanet.explain(orders(), "returned")


def test_a_result_is_that_of_explain(service, expected):
    result = service.result("orders")
    assert result.drivers.description.tolist() == ["region = 'north'", "weight >= 70"]
    assert_frame_equal(result.subgroups, expected.subgroups)
    assert_frame_equal(result.rank(alpha=0.5), expected.rank(alpha=0.5))
    assert_frame_equal(result.seeds(3), expected.seeds(3))
    assert repr(result) == repr(expected)
    assert "north" in result.report()


def test_questions_are_answered_from_the_rows(service, expected):
    result = service.result("orders")
    for ask in (
        lambda each: each.explainers("weight > 50"),
        lambda each: each.findings("gap", 3),
        lambda each: each.drivers_of(key={"order_id": np.int64(5003)}),
        lambda each: each.outlying_aspects(range(3, 5), among=np.int32(1)),
        lambda each: each.contrast_subspaces(7, label="rush"),
    ):
        assert_frame_equal(ask(result), ask(expected))
    assert len(result.sql("FROM outlying_aspects"))
    ours, theirs = (each.intervene("weight > 50", by=2) for each in (result, expected))
    assert ours == theirs
    assert ours.explained_away > 0.9


def test_sql_keeps_types_and_says_when_it_is_cut_short(service):
    assert service.sql("SELECT count(*) AS n FROM orders.drivers").n[0] == 2
    typed = service.sql("SELECT DATE '2024-01-05' AS d, [1, 2] AS l, NULL::INT AS i, 'NaN'::DOUBLE")
    assert (str(typed.d[0]), typed.l[0], typed.i[0]) == ("2024-01-05", [1, 2], pd.NA)
    for most, truncated in ((0, True), (9, True), (10, False)):
        answer = service.sql("FROM range(10)", max_rows=most)
        assert (len(answer), answer.attrs["truncated"]) == (most, truncated)


def test_an_analysis_from_add_to_remove(service, name):
    added = service.add(name, source_of="orders", target="price", depth=np.int64(1))
    assert (added.status, added.options) == ("new", {"target": "price", "depth": 1})
    with pytest.raises(explanet.NotFoundError, match="no result yet"):
        service.result(name)
    outcomes = [service.refresh(name), service.refresh(name), service.refresh(name, force=True)]
    assert [(job.status, job.run_id) for job in outcomes] == [
        ("refreshed", 1),
        ("unchanged", 1),
        ("refreshed", 2),
    ]
    assert service.runs(name).job_id.tolist() == [job.job_id for job in reversed(outcomes)]
    assert service.list().set_index("name").loc[name, ["status", "run_id"]].tolist() == ["ok", 2]
    assert service.result(name).sql("FROM runs").run_id.tolist() == [1, 2]
    assert service.result(name, run_id=1).run["run_id"] == 1
    service.remove(name)
    assert name not in service.list().name.tolist()


def test_every_row_gets_its_aspects(service, name):
    service.add(name, source_of="orders", aspects=True, key="order_id", max_dim=2)
    service.refresh(name)
    stored = service.sql(f'FROM {name}.outlying_aspects ORDER BY "row"')
    assert stored["row"].tolist() == list(range(2000))
    [best] = explanet.outlying_aspects(orders(), 11, max_dim=2, top=1).itertuples()
    assert (stored["columns"][11], stored.z[11]) == (best.columns, pytest.approx(best.z))
    service.remove(name)


def test_a_failed_refresh_raises_and_is_logged(service, name):
    service.add(name, source_of="orders", target="region")
    with pytest.raises(explanet.RefreshError, match="--positive"):
        service.refresh(name)
    assert "--positive" in service.runs(name).error[0]
    assert service.analysis(name).status == "failed"
    service.remove(name)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda s: s.result("ordrs"), explanet.NotFoundError, 'Did you mean "orders"'),
        (lambda s: s.refresh("../x"), explanet.NotFoundError, "no analysis"),
        (lambda s: s.remove("nothing"), explanet.NotFoundError, "no analysis"),
        (lambda s: s.job(10**9), explanet.NotFoundError, "no job"),
        (lambda s: s.result("orders", 9), explanet.NotFoundError, "latest is run 1"),
        (
            lambda s: s.add("orders", source_of="orders", target="price"),
            explanet.WorkspaceError,
            "already",
        ),
        (
            lambda s: s.add("main", source_of="orders", target="price"),
            explanet.OptionError,
            "meaning in SQL",
        ),
        (lambda s: s.add("b", source_of="orders", target="prize"), explanet.ColumnError, '"price"'),
        (
            lambda s: s.add("b", source_of="orders", target="price", depth=9),
            explanet.LimitError,
            "depth",
        ),
        (
            lambda s: s.add("b", source_of="orders", target="price", cron="61 * * * *"),
            explanet.OptionError,
            "minute",
        ),
        (lambda s: s.sql("FROM orders.nothing"), explanet.ResultError, "nothing"),
        (lambda s: s.sql("DELETE FROM orders.edges"), explanet.ResultError, "only reads"),
        (
            lambda s: s.sql("SELECT sum(range) FROM range(1e14::BIGINT)", timeout=0.2),
            explanet.LimitError,
            "0.2 s",
        ),
        (lambda s: s.result("orders").intervene("size > 1", 1), explanet.ColumnError, '"size"'),
        (
            lambda s: s.result("orders").intervene("(FROM 'a.csv')", 1),
            explanet.PredicateError,
            "Cannot use",
        ),
        (lambda s: s.result("orders").outlying_aspects(10**6), explanet.OptionError, "0 to 1,999"),
    ],
)
def test_errors_are_the_same(service, call, error, words):
    with pytest.raises(error, match=words):
        call(service)
