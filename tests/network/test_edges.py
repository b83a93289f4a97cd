"""Edges, interventions and PageRank of whole runs, against the definitions."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import explanet
from explanet.covers import selection
from tests.tables import ask, base_table, cover, covers, mixed_table

GIVEN = [
    "colour = 'r'", "colour != 'r' AND count >= 2", "price > 5", "new", "NOT new", "price IS NULL",
    "count < 2 OR shape = 'box'", "count > 99", "TRUE",
]  # fmt: skip


def equation_6(table, predicates, y):
    rows = covers(table, predicates)
    return np.array(
        [[(1 - t.mean()) * y[s].sum() - y[s & ~t].sum() for t in rows] for s in rows]
    )  # fmt: skip


def stratified_gap(y, s, strata):
    mixed = [rows for rows in strata if (rows & s).any() and (rows & ~s).any()]
    gaps = [y[rows & s].mean() - y[rows & ~s].mean() for rows in mixed]
    sizes = [(rows & s).sum() * (rows & ~s).sum() / rows.sum() for rows in mixed]
    return np.average(gaps, weights=sizes) if mixed else None, sum(sizes)


def weights_of(result):
    edges, count = result.sql("FROM edges"), len(result.subgroups)
    weights = np.zeros((count, count))
    weights[edges.explained_id - 1, edges.explainer_id - 1] = edges.weight
    return weights


@pytest.mark.parametrize("seed", range(12))
def test_kernels_sql_and_the_equation_agree(seed, monkeypatch):
    monkeypatch.setattr(selection, "PARTITION_ROWS", [97, 1 << 18][seed % 2])
    table = mixed_table(seed, rows=500, target=["real", "boolean", "rating"][seed % 3])
    table["y"] = table.y.astype(float).mask(np.arange(500) % 17 == 0)
    options = {
        "preset": ["default", "paper"][seed // 2 % 2],
        "direction": ["high", "low"][seed // 6],
        "subgroups": GIVEN if seed % 4 == 1 or seed == 6 else None,
        "max_candidates": 40,
    }
    kernels = explanet.explain(table, "y", **options)
    sql = explanet.explain(table, "y", engine="sql", **options)

    present = table.dropna(subset="y")
    y = present.y.to_numpy() * (1 if options["direction"] == "high" else -1)
    y = y - y.mean() * (options["preset"] == "default")
    expected = np.maximum(equation_6(present, kernels.subgroups.predicate, y), 0)
    assert np.count_nonzero(expected) > 10
    np.testing.assert_allclose(weights_of(kernels), expected, atol=1e-8)
    for name in ("edges", "subgroups", "conditions", "explanations"):
        query = f"FROM {name} ORDER BY 1, 2"
        pd.testing.assert_frame_equal(sql.sql(query), kernels.sql(query), rtol=1e-9, atol=1e-7)


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("direction", ["high", "low"])
def test_interventions_equal_plain_arithmetic_and_the_stored_edges(preset, direction):
    table = mixed_table(5, rows=500)
    result = explanet.explain(table, "y", subgroups=GIVEN[:7], preset=preset, direction=direction)
    y = table.y.to_numpy()
    effect = (y - y.mean() * (preset == "default")) * (1 if direction == "high" else -1)
    edges = result.sql("FROM explanations")
    assert len(edges) > 5
    for edge in edges.itertuples():
        s, t = covers(table, [GIVEN[edge.explained_id - 1], GIVEN[edge.explainer_id - 1]])
        answer = result.intervene(edge.explained_id, by=GIVEN[edge.explainer_id - 1])
        expected = {
            "overlap": (s & t).sum(),
            "z": edge.weight / np.sqrt(t.mean() * (1 - t.mean()) * (effect[s] ** 2).sum()),
            "mean_before": y[s].mean(),
            "baseline_before": y.mean(),
            "baseline_after": y[~t].mean(),
        }
        gap, (after, size) = y[s].mean() - y[~s].mean(), stratified_gap(y, s, [t, ~t])
        deviates = abs(gap) >= 2 * y.std(ddof=1) * np.sqrt(1 / s.sum() + 1 / (~s).sum())
        expected |= {"gap_before": gap, "deviates": deviates}
        if (s & ~t).any():
            expected["mean_after"] = y[s & ~t].mean()
        if size >= 30:
            expected["gap_after"] = after
            if deviates:
                expected["explained_away"] = np.clip(1 - after / gap, 0, 1)
        for name, value in expected.items():
            assert getattr(answer, name) == pytest.approx(value, abs=1e-7), name
            assert getattr(edge, name) == pytest.approx(value, abs=1e-7), name
        assert answer.explanation == pytest.approx(edge.weight)
        assert answer.influence == (pytest.approx(effect[s & t].mean()) if answer.overlap else None)


@pytest.mark.parametrize("is_rate", [False, True])
def test_where_effects_multiply_only_a_proxy_is_explained_away(is_rate):
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 20_000)) < 0.4
    level = 3.0**a * 10.0**b
    y = rng.random(20_000) < level / 40 if is_rate else level * rng.lognormal(0, 0.3, 20_000)
    table = pd.DataFrame({"a": a, "b": b, "proxy": b ^ (rng.random(20_000) < 0.1), "y": y})
    assert explanet.intervene(table, "y", "a", by="b").explained_away < 0.1
    assert explanet.intervene(table, "y", "proxy", by="b").explained_away > 0.9


def test_all_drivers_together_are_held_fixed_cell_by_cell():
    rng = np.random.default_rng(0)
    a, b, other = rng.random((3, 6_000)) < 0.7
    proxy = a ^ (rng.random(6_000) < 0.1)
    y = 2 * a + 2 * b + other + rng.normal(size=6_000)
    table = pd.DataFrame({"a": a, "b": b, "proxy": proxy, "other": other, "y": y})
    result = explanet.explain(table, "y", columns=["a", "b"])
    answer = result.intervene("proxy")
    cells = [a & b, a & ~b, ~a & b, ~a & ~b]
    assert answer.gap_after == pytest.approx(stratified_gap(y, proxy, cells)[0])
    assert answer.explained_away > 0.9
    assert result.intervene("other").explained_away < 0.1


@pytest.mark.parametrize("subgroup", ["coin", "TRUE", "FALSE"])
def test_nothing_is_explained_of_a_subgroup_that_does_not_deviate(subgroup):
    result = explanet.explain(base_table().assign(coin=[True, False] * 300), "y")
    answer, explainers = result.intervene(subgroup), result.explainers(subgroup)
    assert (answer.deviates, answer.explained_away) == (False, None)
    assert explainers.deviates.tolist() == [False]
    assert explainers.explained_away.isna().all()


@pytest.mark.parametrize("most", ["3", 0, 1.5])
def test_edges_per_node_is_a_positive_whole_number(most):
    with pytest.raises(explanet.OptionError, match="edges_per_node"):
        explanet.explain(base_table(), "y").to_networkx(most)


def test_rows_on_which_the_removed_condition_is_null_stay():
    table = pd.DataFrame({"s": [1, 1, 1, 0], "t": [1, 0, None, None], "y": [8.0, 4.0, 2.0, 0.0]})
    answer = explanet.intervene(table, "y", "s = 1", by="t = 1")
    assert (answer.mean_after, answer.baseline_after) == (pytest.approx(3), pytest.approx(2))


def test_the_printed_query_gives_the_answer():
    table = mixed_table(0)
    answer = explanet.intervene(table, "y", "count >= 2", by="colour = 'r'", where="new")
    [mean_after] = ask(table, f"SELECT mean_after FROM ({answer.sql})")[0].to_pylist()
    assert mean_after == answer.mean_after
    rows = cover(table, "new AND count >= 2") & ~cover(table, "colour = 'r'")
    assert mean_after == pytest.approx(table.y[rows].mean())


@pytest.mark.parametrize("teleport", ["nracc", "uniform", "size", "effect"])
@pytest.mark.parametrize("seed", range(3))
def test_pagerank_equals_networkx(teleport, seed):
    table = mixed_table(seed, rows=800)
    result = explanet.explain(table, "y", subgroups=GIVEN if seed == 0 else None)
    nodes = result.subgroups.set_index("subgroup_id").fillna({"nracc": 0, "mean": 0})
    jumps = {
        "nracc": nodes.nracc,
        "uniform": nodes["size"] * 0 + 1,
        "size": nodes["size"],
        "effect": nodes["size"] * (nodes["mean"] - table.y.mean()),
    }[teleport].clip(lower=0)
    graph = result.to_networkx()
    graph.add_edges_from([(node, node) for node, out in graph.out_degree if out == 0], weight=1)

    expected = nx.pagerank(graph, 0.85, jumps.to_dict(), tol=1e-14, max_iter=1_000)

    ranked = result.rank(alpha=0.85, teleport=teleport)
    np.testing.assert_allclose(ranked.pagerank, ranked.subgroup_id.map(expected), atol=1e-10)
    assert np.all(np.diff(ranked.pagerank) < 1e-12)
