import duckdb
import pytest

ROWS = "SELECT 'L'::ENUM('S', 'L') AS size, 2::HUGEINT AS n, uuid() AS id"


@pytest.fixture
def shop(tmp_path):
    path = tmp_path / "shop.duckdb"
    with duckdb.connect(path) as database:
        database.execute(f"CREATE TABLE orders AS {ROWS}")
    return path


def test_the_only_table_is_read_and_the_file_let_go(read, shop):
    before = shop.read_bytes()
    opened = read(shop)
    assert opened.table.categories == {"size": ["S", "L"]}
    assert shop.read_bytes() == before
    duckdb.connect(shop).close()


def test_choosing_a_table(read, refusal, shop):
    with duckdb.connect(shop) as database:
        database.execute("CREATE SCHEMA old; CREATE VIEW old.source AS SELECT n FROM shop.orders")
    assert "--table" in refusal(shop)
    assert 'Did you mean "orders"?' in refusal(shop, table="order")
    assert read(shop, table="old.source").columns == {"n": [2]}
    assert read(shop, query="SELECT n + 1 AS m FROM orders; -- note").columns == {"m": [3]}


@pytest.mark.parametrize("query", ["DROP TABLE orders", "FROM orders; FROM orders", "FROM x", ""])
def test_a_query_is_one_select_that_runs(refusal, shop, query):
    assert "--query" in refusal(shop, query=query)


def test_a_file_in_use(refusal, shop):
    with duckdb.connect(shop):
        assert "another DuckDB connection" in refusal(shop)


def test_a_relation_keeps_its_types_and_outlives_its_connection(read):
    with duckdb.connect() as database:
        table = read(database.sql(ROWS)).table
    assert [kind.id for kind in table.types.values()] == ["enum", "hugeint", "uuid"]
    assert table.database.sql("SELECT size, n FROM source").fetchall() == [("L", 2)]


def test_a_relation_keeps_values_that_arrow_cannot_hold(read):
    rows = f"SELECT '101'::BIT a, '10:00:00+02'::TIMETZ b, {2**127}::UHUGEINT c, 5::BIGNUM d"
    with duckdb.connect() as database:
        table = read(database.sql(rows)).table
    as_text = table.database.sql("SELECT COLUMNS(*)::VARCHAR FROM source").fetchall()
    assert as_text == [("101", "10:00:00+02", str(2**127), "5")]
