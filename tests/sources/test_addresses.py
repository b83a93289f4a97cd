import subprocess
import sys
import traceback

import pytest
import sqlalchemy as sa

from explanet.model.errors import ExplanetError, OptionError, SourceError
from explanet.sources import storable
from explanet.sources.addresses import resolve


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:s3cret@db/shop",
        "postgresql://me:${PART}s3cret@db/shop",
        "postgresql://me:a/s3cret?@db/shop",
        "postgresql://db/shop?user=me&PassWord=s3cret",
        "postgresql://db/shop?ssl%70assword=s3cret",
        "databricks://db?access_token=s3cret",
        "mssql+pyodbc:///?odbc_connect=DSN%3Dshop%3BPWD%3Ds3cret",
    ],
)
def test_a_literal_password_is_not_stored(url):
    with pytest.raises(OptionError, match=r"\$\{DB_PASSWORD\}.*PGPASSWORD.*pgpass") as raised:
        storable(url)
    assert "s3cret" not in str(raised.value)
    assert "s3cret" not in repr(resolve(url.replace("${PART}", ""), SourceError))


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me:a@s3cret@db/shop",
        "postgresql://me:s3cret/shop",
        "mssql://db;PWD=s3cret",
        "jdbc:postgresql://db/shop?password=s3cret",
        "https://me:s3cret@example.invalid/a.csv",
        "s3://bucket/a.parquet?s3cret",
    ],
)
def test_a_faulty_address_is_refused_before_any_connection(address, read):
    for use in (storable, read):
        with pytest.raises(ExplanetError) as raised:
            use(address)
        assert "s3cret" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me@db:6543/shop?passfile=/run/pgpass&sslkey=/run/key",
        "postgresql://${USER}:${SECRET}@${HOST}:${PORT}/shop?password=${SECRET}",
        "mssql+pyodbc:///?odbc_connect=DSN%3Dshop%3BPWD%3D{${SECRET}}",
        "${WAREHOUSE_URL}",
        "sqlite:////data/shop.sqlite",
        "/data/*.csv",
    ],
)
def test_what_is_stored_as_it_is(address):
    assert storable(address) == address


def test_a_stored_address_means_the_same_in_another_folder(read, tmp_path, monkeypatch):
    folder = tmp_path / "odd [1] %41?"
    folder.mkdir()
    (folder / "a.csv").write_text("n\n1\n")
    monkeypatch.chdir(folder)
    with sa.create_engine("sqlite:///shop.sqlite", poolclass=sa.NullPool).begin() as connection:
        connection.exec_driver_sql("CREATE TABLE t AS SELECT 1 AS n")
    given = ["a.csv", "*.csv", "sqlite:///shop.sqlite", "sqlite:///file:shop.sqlite?uri=true"]
    stored = list(map(storable, given))
    monkeypatch.chdir(tmp_path)
    assert [read(address).columns for address in stored] == [{"n": [1]}] * len(given)
    assert list(map(storable, stored)) == stored


def test_a_placeholder_may_hold_any_character(monkeypatch):
    odd = "a@b:c/d?e&f=%41 +é${X}"
    monkeypatch.setenv("ODD", odd)
    monkeypatch.setenv("HOST", "db:6543")
    address = resolve("postgresql://${ODD}:${ODD}@${HOST}/${ODD}?x=${ODD}", SourceError)
    url = sa.make_url(address.url)
    assert {url.username, url.password, url.database, url.query["x"]} == {odd}
    assert (url.host, url.port) == ("db", 6543)
    assert address.without_secrets(f'bad "{odd}"') == 'bad "***"'


def test_a_placeholder_for_the_whole_url(monkeypatch):
    monkeypatch.setenv("WAREHOUSE", "postgresql://me:s3cret@db/shop")
    assert resolve("${WAREHOUSE}", SourceError).name == "postgresql://me@db/shop"


def test_files_need_no_database_driver():
    code = "import sys, explanet.sources; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sqlalchemy", "adbc_driver_manager"} & set(imported)
