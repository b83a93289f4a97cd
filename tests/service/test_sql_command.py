import json

import pytest

from explanet import cli


@pytest.fixture
def sql(workspace, capsys):
    def run(*arguments):
        status = cli.run(["sql", *arguments, "--workspace", str(workspace.path)])
        return status, *capsys.readouterr()

    return run


def test_columns_of_one_name_keep_their_values(sql):
    assert json.loads(sql("SELECT 1 AS a, 2 AS a", "--json")[1]) == [{"a": 1, "a_1": 2}]
    assert sql("SELECT 1 AS a, 2 AS a")[1].split()[-2:] == ["1", "2"]


@pytest.mark.parametrize("day", ["infinity", "10000-01-01"])
def test_a_date_beyond_python_gets_an_error(sql, day):
    status, _, err = sql(f"SELECT DATE '{day}'")
    assert (status, "Cast it to VARCHAR" in err) == (1, True)


def test_an_endless_answer_is_cut_short(sql):
    status, out, err = sql("FROM range(1e15::BIGINT)")
    assert (status, out.split()[-1], "first 1,000 rows" in err) == (0, "999", True)
