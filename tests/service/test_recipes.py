"""Each recipe in docs/sql.md, read from the page and run in DuckDB and in PostgreSQL."""

import re
import subprocess
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from sqlalchemy import NullPool, create_engine, make_url

import explanet
from tests.service.orders import orders

PAGE = (Path(__file__).parents[2] / "docs" / "sql.md").read_text()
RECIPES = dict(re.findall(r"^##+ ([^\n]+)\n(?:(?!^#).)*?^```sql\n(.*?)^```", PAGE, re.M | re.S))
NORTH, HEAVY, RUSH = "region = 'north'", "weight >= 70", "rush = true"

ORDERS = orders(1, north=5, rush=1)
ORDERS.loc[ORDERS.order_id == 5007, "price"] = 500


@pytest.fixture(scope="module")
def shop(postgres_cluster, tmp_path_factory):
    """Between two runs the north gets worse and rush orders begin to matter."""
    postgres_cluster.execute("CREATE DATABASE recipes")
    database = replace(postgres_cluster, name="recipes")
    url = make_url(database.url).set(drivername="postgresql+psycopg")
    home = explanet.Workspace(tmp_path_factory.mktemp("recipes"))
    home.add("returns", database.url, table="orders", target="returned", publish=database.url)
    home.add("unusual", source_of="returns", aspects=True, key="order_id", publish=database.url)
    for rows in (orders(), ORDERS):
        engine = create_engine(url, poolclass=NullPool)
        rows.to_sql("orders", engine, index=False, if_exists="replace")
        home.refresh("returns")
        if rows is not ORDERS:
            database.execute(f"CREATE ROLE analysts; {RECIPES['Sharing the published tables']}")
    home.refresh("unusual")
    yield home, database
    postgres_cluster.execute("DROP DATABASE recipes WITH (FORCE)")
    postgres_cluster.execute("DROP ROLE analysts")


@pytest.fixture(scope="module")
def attached(shop):
    [attach] = re.findall(r"`(ATTACH '.*?)`", PAGE)
    attach = attach.replace("~/.explanet", str(shop[0].path))
    with duckdb.connect() as database:
        database.execute(f"{attach}; {attach.replace('returns', 'unusual')}")
        database.register("orders", ORDERS)
        yield database


@pytest.fixture(params=["duckdb", "postgres", "workspace"])
def ask(request, shop, attached):
    def in_postgres(sql):
        with shop[1].connect() as connection:
            cursor = connection.execute(sql)
            return pd.DataFrame(cursor.fetchall(), columns=[c.name for c in cursor.description])

    ways = {"duckdb": lambda sql: attached.sql(sql).df(), "workspace": shop[0].sql}
    return lambda title: ways.get(request.param, in_postgres)(RECIPES[title])


def test_every_recipe_has_a_test():
    assert len(RECIPES) == PAGE.count("```sql")
    assert [title for title in RECIPES if title not in Path(__file__).read_text()] == []


def test_the_drivers_are_those_planted(ask):
    found = ask("What drives the metric")
    assert found.description.tolist() == [NORTH, HEAVY, RUSH]
    assert found.effect.tolist() == pytest.approx([5, 2, 1], abs=0.15)


def test_the_run_is_the_latest(ask):
    [run] = ask("Which run this is").itertuples()
    assert (run.run_id, run.rows, run.mean) == (2, 2000, pytest.approx(ORDERS.returned.mean()))


def test_look_alikes_lose_their_gap(ask):
    found = ask("Segments that only look bad")
    assert len(found) == 10
    assert set(found.driver) <= {NORTH, HEAVY, RUSH}
    assert not set(found.description) & {NORTH, HEAVY, RUSH}
    assert (found.gap_after <= found.gap_before / 2).all()


def test_the_north_explains_what_holds_it(ask):
    best = ask("What explains one segment").iloc[0]
    rest = ORDERS[ORDERS.region.isin(["east", "west"])]
    assert (best.explainer, best.mean_after) == (NORTH, pytest.approx(rest.returned.mean()))
    assert best.explained_away > 0.9


def test_segments_by_column(ask):
    found = ask("Segments that test a column")
    assert found.description.str.contains("weight").tolist() == [True] * 10
    assert (found["mean"] > ORDERS.returned.mean()).all()


def test_the_changes_are_those_planted(ask):
    found = ask("What changed in the latest run")
    assert dict(zip(found.description, found.change, strict=True)) == {
        NORTH: "stronger",
        RUSH: "new",
    }


def test_each_driver_has_its_past(ask):
    found = ask("Today's drivers over time")
    assert found.description.tolist() == [NORTH, NORTH, HEAVY, HEAVY, RUSH]
    assert found.effect.tolist() == pytest.approx([3, 5, 2, 2, 1], abs=0.15)


def test_the_outlier_is_the_most_unusual_row(ask):
    assert ask("The most unusual rows").key[0] == "5007"


def test_the_outlier_is_unusual_in_its_price(ask):
    first = ask("What is unusual about one row").iloc[0]
    assert ("price" in first["columns"], first["rank"]) == (True, 1)


def test_rows_get_their_driver(shop, attached):
    recipe, database = RECIPES["Label your own rows"], shop[1]
    covers = [ORDERS.region == "north", ORDERS.weight >= 70, ORDERS.rush]
    expected = np.select(covers, [NORTH, HEAVY, RUSH], "").tolist()

    attached.execute(f"SET VARIABLE labelled = ({recipe})")
    labelled = attached.sql("FROM query(getvariable('labelled')) ORDER BY order_id").df()
    assert labelled.driver.fillna("").tolist() == expected

    psql = [database.programs / "psql", "--no-psqlrc", "--no-align", "--tuples-only", database.url]
    printed = subprocess.check_output(psql, input=f"{recipe} \\gexec", text=True)
    assert [line.rpartition("|")[2] for line in sorted(printed.splitlines())] == expected


def test_a_grant_outlives_a_refresh(shop):
    asked = "SET ROLE analysts; SELECT count(*) FROM returns.drivers"
    assert shop[1].execute(asked) == [(3,)]
