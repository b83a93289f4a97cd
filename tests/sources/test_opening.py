from pathlib import Path

import pyarrow as pa
import pytest

from explanet.model.reading import ReadOptions
from explanet.sources import fingerprint, open_table


@pytest.mark.parametrize(
    "address", ["postgresql://me:s3cret@db/shop", "host=db password=s3cret", "me:s3cret@db/shop"]
)
def test_an_address_is_refused_without_its_password(refusal, address):
    assert "s3cret" not in refusal(address)


def test_an_option_that_does_not_apply(refusal):
    assert "--sheet does not apply" in refusal("a\nx\n", sheet="Sales")
    assert "--skip-rows does not apply" in refusal(pa.table({"a": [1]}), skip_rows=0)


def test_options_of_a_subclass_are_not_read_options():
    class Options(ReadOptions):
        depth: int = 3

    assert open_table(pa.table({"a": [1]}), Options(depth=2)).name == "the Arrow table"


def test_what_is_no_source(refusal, tmp_path):
    assert "no file" in refusal(tmp_path / "absent.csv")
    assert "no Parquet file" in refusal(tmp_path)
    assert "type list" in refusal([1, 2])


def test_nothing_spills_into_the_working_directory(read):
    database = read("a\nx\n").table.database
    [(folder,)] = database.sql("SELECT current_setting('temp_directory')").fetchall()
    assert Path(folder).is_absolute()


def test_fingerprint(read):
    def of(**columns):
        return fingerprint(read(pa.table(columns)).table)

    original = of(t=[1, 2], b=["x", "y"])
    assert original == of(t=[2, 1], b=["y", "x"])
    assert original != of(t=[1, 2], b=["y", "x"])
    assert original != of(u=[1, 2], b=["x", "y"])
    assert original != of(t=pa.array([1, 2], pa.int32()), b=["x", "y"])
