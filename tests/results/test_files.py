import duckdb
import networkx as nx
import pandas as pd
import pytest

import explanet
from explanet.results import files
from tests.tables import base_table, mixed_table


@pytest.fixture(scope="module")
def table():
    return mixed_table(0, rows=1_000)


@pytest.fixture(scope="module")
def result(table):
    return explanet.explain(table, "y")


@pytest.fixture
def saved(result, tmp_path):
    result.save(tmp_path / "it's a result.duckdb")
    return tmp_path / "it's a result.duckdb"


def test_a_saved_result_ranks_again_without_its_source(result, saved):
    loaded = explanet.load(saved)
    pd.testing.assert_frame_equal(loaded.subgroups, result.subgroups)
    pd.testing.assert_frame_equal(loaded.rank(0.9, "size"), result.rank(0.9, "size"))
    pd.testing.assert_frame_equal(loaded.seeds(3), result.seeds(3))
    with pytest.raises(explanet.ResultError, match="source="):
        loaded.intervene(1, by=2)


def test_a_loaded_result_accepts_its_own_source_only(result, saved, table):
    loaded = explanet.load(saved, source=table[::-1])
    assert loaded.intervene(1, by=2).explanation == pytest.approx(
        result.intervene(1, by=2).explanation
    )
    assert len(loaded.rows(1)) == result.subgroups["size"][0]
    with pytest.raises(explanet.ResultError, match="not those"):
        explanet.load(saved, source=table[1:])


def test_plain_duckdb_opens_the_file_and_finds_every_column_described(saved):
    explanet.load(saved)
    with duckdb.connect(saved) as database:
        assert database.execute("SELECT count(*) > 0 FROM explanations").fetchall() == [(True,)]
        undescribed = "FROM duckdb_columns() WHERE NOT internal AND comment IS NULL"
        assert database.execute(undescribed).fetchall() == []
        [(tags,)] = database.execute(
            "SELECT tags FROM duckdb_databases() WHERE NOT internal"
        ).fetchall()
        assert tags["storage_version"] == "v1.4.0+"


def test_saving_replaces_a_result(saved):
    explanet.explain(base_table(), "y").save(saved)
    assert explanet.load(saved).run["rows"] == 600
    assert [file.name for file in saved.parent.iterdir()] == [saved.name]


@pytest.mark.parametrize(
    "name", ["notes.txt", "data.csv", "data.parquet", "own.duckdb", "extended.duckdb"]
)
def test_saving_replaces_nothing_else(result, table, tmp_path, name):
    path = tmp_path / name
    if name == "extended.duckdb":
        result.save(path)
    if path.suffix == ".duckdb":
        duckdb.connect(path).execute("CREATE TABLE mine AS SELECT 1").close()
    else:
        (table.to_parquet if path.suffix == ".parquet" else table.to_csv)(path)
    before = path.read_bytes()
    with pytest.raises(explanet.ResultError, match="Will not replace"):
        result.save(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "addition",
    [
        "CREATE SCHEMA own; CREATE TABLE own.runs AS SELECT 1",
        "ALTER TABLE edges ADD remark TEXT",
        "CREATE MACRO own() AS 1",
    ],
)
def test_saving_keeps_whatever_was_added_to_a_result(result, saved, addition):
    duckdb.connect(saved).execute(addition).close()
    with pytest.raises(explanet.ResultError, match="did not make"):
        result.save(saved)


def test_ranking_survives_rearranged_edges(saved):
    loaded = explanet.load(saved)
    before = loaded.rank()
    loaded.sql("CREATE OR REPLACE TABLE edges AS FROM edges ORDER BY weight")
    pd.testing.assert_frame_equal(loaded.rank(), before)


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    def full_disk(path):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(files, "sync", full_disk)
    with pytest.raises(explanet.ResultError, match="No space left"):
        explanet.explain(base_table(), "y").save(saved)
    assert saved.read_bytes() == before
    assert [file.name for file in saved.parent.iterdir()] == [saved.name]


def test_a_newer_format_is_refused(saved):
    duckdb.connect(saved).execute("UPDATE explanet_format SET version = 99").close()
    with pytest.raises(explanet.ResultError, match=r"version 99.*Upgrade"):
        explanet.load(saved)


def test_a_cut_off_file_is_refused(saved):
    saved.write_bytes(saved.read_bytes()[:20_000])
    with pytest.raises(explanet.ResultError):
        explanet.load(saved)


def test_graphml_holds_the_network(result, tmp_path):
    result.to_graphml(tmp_path / "network.graphml")
    graph = nx.read_graphml(tmp_path / "network.graphml", node_type=int)
    edges = result.sql("FROM edges")
    assert graph.nodes[1]["description"] == result.subgroups.description[0]
    assert set(graph.edges(data="weight")) == set(
        zip(edges.explained_id, edges.explainer_id, edges.weight, strict=True)
    )
    assert max(out for _, out in result.to_networkx(edges_per_node=2).out_degree) == 2
