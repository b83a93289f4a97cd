"""The pruned search against brute force over a language that is spelt out here."""

from itertools import combinations, product
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

import explanet
from explanet.discovery import candidates
from explanet.kernels.binning import equal_frequency_edges
from tests.tables import base_table, cover, covers, mixed_table


def conditions_of(column, min_size, equality_only):
    """Every distinct cover that one condition on a column of few values can have."""
    present = column.notna().to_numpy()
    equal = [
        (column == value).fillna(False).to_numpy(bool) for value in sorted(column[present].unique())
    ]
    found = [*equal, ~present]
    if not equality_only:
        found.append(present)
        if column.dtype in ("Int64", "float64"):
            found += [np.any(equal[a:b], axis=0) for a, b in combinations(range(len(equal) + 1), 2)]
        else:
            found += [present & ~rows for rows in equal if rows.sum() >= min_size]
    return list(
        {rows.tobytes(): rows for rows in found if min_size <= rows.sum() < len(rows)}.values()
    )


def brute_force(table, depth, min_size, sign=1, equality_only=False):
    y = table.y.to_numpy(float)
    z = sign * (y - y.mean()) / y.std(ddof=1)
    language = [conditions_of(table[name], min_size, equality_only) for name in table.columns[:-1]]
    scores = []
    for length in range(1, depth + 1):
        for columns in combinations(language, length):
            rows = np.array([np.all(each, axis=0) for each in product(*columns)])
            sizes = rows.sum(axis=1)
            scores += list((rows @ z)[sizes >= min_size] / np.sqrt(sizes[sizes >= min_size]))
    return sorted((score for score in scores if score > 1e-9), reverse=True)


@pytest.mark.parametrize("seed", range(24))
def test_the_search_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    table = mixed_table(seed, rows=200, target=["real", "boolean", "rating"][seed % 3])
    depth, top = int(rng.integers(1, 5)), int(rng.choice([1, 7, 60, 100_000]))
    min_size, sign, equality = int(rng.choice([2, 10, 30])), rng.choice([1, -1]), seed % 4 == 0

    found = explanet.mine(
        table, "y", top=top, depth=depth, min_support=min_size / 200,
        direction="high" if sign > 0 else "low", conditions="equality" if equality else "all",
    )  # fmt: skip

    expected = brute_force(table, depth, min_size, sign, equality)[:top]
    np.testing.assert_allclose(found.wracc, expected, atol=1e-8)
    selected = covers(table, found.predicate[:200])
    assert selected.sum(axis=1).tolist() == found["size"][:200].tolist()
    np.testing.assert_allclose(
        selected @ table.y.astype(float) / selected.sum(axis=1), found["mean"][:200], atol=1e-9
    )


def test_a_shorter_list_is_the_start_of_a_longer_one_despite_ties():
    table = mixed_table(1, target="boolean").assign(twin=lambda t: t.colour)
    longer = explanet.mine(table, "y", top=500).key
    for top in (1, 2, 33, 250):
        assert explanet.mine(table, "y", top=top).key.tolist() == longer[:top].tolist()


def test_an_effect_that_only_three_columns_show_together_is_found():
    table = pd.DataFrame(list(product("ab", repeat=3)) * 50, columns=list("uvw"))
    table["y"] = (table == "a").sum(axis=1) % 2
    assert explanet.explain(table, "y").subgroups["mean"].tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize("seed", range(4))
def test_every_condition_of_a_node_earns_its_place(seed):
    table = mixed_table(seed, rows=2_000)
    result, y = explanet.explain(table, "y"), table.y.to_numpy()
    by_node = result.sql("SELECT list(predicate) AS parts FROM conditions GROUP BY subgroup_id")
    assert len(by_node) > 20
    for parts in by_node.parts:
        each = covers(table, parts)
        inside = each.all(axis=0)
        for index in range(len(parts)):
            rest = np.delete(each, index, axis=0).all(axis=0) & ~inside
            error = y.std(ddof=1) * np.sqrt(1 / inside.sum() + 1 / rest.sum())
            assert (y[inside].mean() - y[rest].mean()) / error > NormalDist().inv_cdf(1 - 0.05 / 20)


def test_nodes_on_the_same_columns_are_not_near_duplicates():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.random(20_000), "g": rng.choice(list("abcde"), 20_000)})
    table["y"] = 3 * table.x + table.g.map(ord) + rng.normal(size=20_000)
    result = explanet.explain(table, "y", bins=20)
    groups = result.sql(
        """SELECT list(predicate) AS predicates FROM subgroups
        JOIN (SELECT subgroup_id, list(column_name ORDER BY column_name) AS names
            FROM conditions GROUP BY ALL)
        USING (subgroup_id) ANTI JOIN drivers USING (subgroup_id) GROUP BY names"""
    )
    assert len(groups) == 3
    for predicates in groups.predicates:
        rows = covers(table, predicates).astype(float)
        shared, sizes = rows @ rows.T, rows.sum(axis=1)
        jaccard = shared / (sizes[:, None] + sizes - shared)
        assert np.triu(jaccard, 1).max() < candidates.NEAR_DUPLICATE_OVERLAP


def test_equal_covers_are_one_node_with_aliases():
    result = explanet.explain(base_table().assign(h=lambda t: t.g.str.upper()), "y")
    assert sorted(result.subgroups.description) == ["g != 'b'", "g != 'c'", "g = 'a'"]
    assert result.sql("FROM aliases WHERE subgroup_id = 1").description.tolist() == ["h = 'A'"]


def test_equal_sums_alone_do_not_make_an_alias():
    table = pd.DataFrame({"u": [1] * 50 + [0] * 150, "v": [0] * 50 + [1] * 50 + [0] * 100})
    result = explanet.explain(table.assign(y=table.u + table.v), "y", depth=1)
    assert result.subgroups.description.tolist() == ["u = 1", "v = 1"]


def test_a_search_past_its_budget_narrows_for_explain_and_is_refused_by_mine(monkeypatch):
    monkeypatch.setattr(candidates, "EXPLAIN_BUDGET", 1e6)
    monkeypatch.setattr(candidates, "MINE_BUDGET", 1e6)
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, 2, (2_000, 20))).add_prefix("x")
    table["y"] = 2 * cover(table, "x3 = 1 AND x11 = 0 AND x19 = 1") + rng.normal(size=2_000)

    result = explanet.explain(table, "y")
    assert result.subgroups.description[0] == "x11 = 0 and x19 = 1 and x3 = 1"
    assert any("only the most promising" in note for note in result.notes)
    with pytest.raises(explanet.LimitError, match="depth 3"):
        explanet.mine(table, "y")


@pytest.mark.parametrize("seed", range(50))
def test_bins_partition_the_values(seed):
    rng = np.random.default_rng(seed)
    counts, bins = rng.zipf(1.5, rng.integers(1, 60)) % 10_000 + 1, int(rng.integers(2, 12))
    edges = equal_frequency_edges(counts, bins)
    assert (edges[0], edges[-1]) == (0, len(counts))
    assert np.all(np.diff(edges) > 0)
    assert len(edges) - 1 <= 2 * bins + 1
    for dominant in np.flatnonzero(counts * bins >= counts.sum()):
        assert {dominant, dominant + 1} <= set(edges)


def test_the_paper_preset_cuts_inside_the_parent():
    x = np.arange(600)
    table = pd.DataFrame(
        {"g": np.where(x < 60, "a", "b"), "x": x, "y": 1.0 * ((x >= 50) & (x < 60))}
    )
    best = explanet.mine(table, "y", preset="paper", top=1)
    assert best.description[0] == "g = 'a' and x >= 50"


def test_the_paper_preset_lists_every_conjunction_of_true_flags():
    rng = np.random.default_rng(0)
    flags = pd.DataFrame(rng.random((400, 6)) < 0.4).add_prefix("f")
    y = flags.f0 + flags.f1 * 1.0 + rng.normal(size=400)
    expected = {
        " and ".join(f"{name} = true" for name in names)
        for length in (1, 2, 3)
        for names in combinations(flags, length)
        if (rows := flags[list(names)].all(axis=1)).sum() >= 20 and y[rows].mean() >= y.mean()
    }
    result = explanet.explain(flags.assign(y=y), "y", preset="paper", min_support=0.05)
    assert set(result.subgroups.description) == expected
