import hashlib
import json
import tomllib

import numpy as np
import pytest
from scipy import stats

import explanet
from explanet.report.explorer import STATIC, payload
from explanet.report.explorer.points import MOST_POINTS
from tests.report.cases import cloud, data_of, shop
from tests.tables import base_table, cover


def answered(table, row, **options):
    result = explanet.explain(table, target="c")
    result.outlying_aspects(row, **options)
    return result


def numbers_in(data):
    if isinstance(data, dict | list):
        parts = data.values() if isinstance(data, dict) else data
        return {number for part in parts for number in numbers_in(part)}
    return {data} if isinstance(data, float) else set()


def test_edges_agree_with_removing_the_rows(result):
    data, table = payload(result), shop().dropna()
    nodes = dict(zip(data["subgroups"]["id"], data["subgroups"]["predicate"], strict=True))
    edges = [data["edges"][name] for name in ("explained_id", "explainer_id", "mean_after")]
    checked = list(zip(*edges, strict=True))[::7]
    assert len(checked) > 10
    for explained, explainer, after in checked:
        left = table.delay[cover(table, nodes[explained]) & ~cover(table, nodes[explainer])]
        assert after == (pytest.approx(left.mean(), abs=1e-3) if len(left) else None)


def test_each_subgroup_lists_its_best_driver_first(result):
    edges = payload(result)["edges"]
    first = dict(zip(edges["explained_id"][::-1], edges["explained_away"][::-1], strict=True))
    best = result.sql(
        "SELECT explained_id, max(explained_away) AS share FROM explanations "
        "WHERE explainer_id IN (SELECT subgroup_id FROM drivers) GROUP BY ALL"
    ).dropna()
    assert len(best) > 20
    assert [first[each] for each in best.explained_id] == pytest.approx(list(best.share), abs=1e-3)


def test_intervals_agree_with_scipy():
    table = base_table()
    own = table.y[table.g == "a"]
    [driver] = payload(explanet.explain(table, target="y"))["drivers"]
    assert driver["interval"] == pytest.approx(
        stats.norm.interval(0.95, own.mean(), own.sem()), abs=1e-4
    )
    [driver] = payload(explanet.explain(table.assign(y=table.y > 8.5), target="y"))["drivers"]
    wilson = stats.binomtest(int(sum(own > 8.5)), len(own)).proportion_ci(method="wilson")
    assert driver["interval"] == pytest.approx(list(wilson), abs=1e-4)


def test_a_subgroup_without_rows_leaves_no_nan():
    result = explanet.explain(base_table(), target="y", subgroups=["g = 'a'", "g = 'z'"])
    assert None in json.loads(json.dumps(payload(result), allow_nan=False))["subgroups"]["mean"]


def test_a_report_holds_no_source_values(result):
    page, table = result.report(), shop()
    assert "secret-" not in page + json.dumps(data_of(page))
    assert not numbers_in(data_of(page)) & {*table.fee, *table.weight, *table.delay}


def test_points_are_a_bounded_sample_of_the_plotted_columns_and_the_compared_rows():
    table = cloud(2000).assign(hidden=lambda each: each.c * 7)
    result = answered(table, 0, columns=["a", "b"], among="kind = 'low'", top=1)
    data = data_of(result.report())
    [[answer]] = [question["answers"] for question in data["questions"]]
    [group], others = answer["points"], table[1:].query("kind == 'low'")
    assert group["rows"] == len(others) > len(group["values"]) == MOST_POINTS
    assert set(map(tuple, group["values"])) <= set(zip(others.a, others.b, strict=True))
    assert np.mean(group["values"], axis=0) == pytest.approx(
        [others.a.mean(), others.b.mean()], abs=0.01
    )
    assert not numbers_in(data["questions"]) & {*table.hidden, *table.c}


def test_there_are_no_points_without_the_source_or_for_every_row(tmp_path):
    table = cloud()
    answered(table, 0).save(tmp_path / "one.duckdb")
    for result, rows in (explanet.load(tmp_path / "one.duckdb"), 1), (answered(table, None), 200):
        data = data_of(result.report())
        assert data["question_count"] == rows
        assert data["questions"][0]["name"] == "row 0"
        assert {each["points"] for own in data["questions"] for each in own["answers"]} == {None}


@pytest.mark.parametrize(
    ("words", "is_whole"),
    [
        ("format('region = {} and fee > {} and weight <= {}', i % 7, i % 113, i % 251)", True),
        (
            "concat(sha256(i::VARCHAR), sha256((-i)::VARCHAR), sha256(i || 'x'), sha256(i || 'y'))",
            False,
        ),
    ],
    ids=["usual", "incompressible"],
)
def test_the_largest_network_stays_under_5_mb(words, is_whole):
    result = explanet.explain(base_table(), target="y")
    # Computing 400 million edges takes minutes, and the page keeps just a few per subgroup.
    result.sql(
        f"""
        INSERT INTO subgroups BY NAME
        SELECT i AS subgroup_id, {words} AS description, description AS predicate,
            100 + hash(i) % 200 AS size, size / 600 AS share, 4 + random() AS mean, 1 AS sd,
            random() AS wracc, random() AS p_value, random() / 1e4 AS pagerank
        FROM range((SELECT count(*) + 1 FROM subgroups), 20001) AS t(i);
        INSERT INTO edges
        SELECT i, if(j = 0, 1, 1 + hash(i, j) % 20000), 100 * random(), hash(j, i) % 99
        FROM range(2, 20001) AS a(i), range(8) AS b(j)
        """
    )
    page = result.report()
    data = data_of(page)
    assert len(page.encode()) < 5_000_000
    assert data["subgroup_count"] == 20_000
    assert (len(data["subgroups"]["id"]) == 20_000) == is_whole
    assert data["subgroups"]["driver_rank"][0] == 1
    assert len(result._repr_html_().encode()) < 800_000


def test_the_libraries_are_the_pinned_builds_and_travel_with_their_licences():
    vendor = STATIC / "vendor"
    libraries = tomllib.loads((vendor / "libraries.toml").read_text())
    result = explanet.explain(shop(rows=300), target="delay")
    result.outlying_aspects(0)
    page = result.report()
    assert {each["file"] for each in libraries.values()} == {f.name for f in vendor.glob("*.js")}
    for name, each in libraries.items():
        assert hashlib.sha256((vendor / each["file"]).read_bytes()).hexdigest() == each["sha256"]
        assert (vendor / f"{name}.LICENSE").read_text(encoding="utf-8") in page
