import os

import duckdb
import pytest

from explanet.model.errors import SourceError
from explanet.model.reading import ReadOptions
from explanet.sources import open_table, stamp

OPTIONS = ReadOptions()


@pytest.fixture
def settled(monkeypatch):
    monkeypatch.setattr("explanet.sources.stamps.SETTLING_NS", 0)


def test_a_file_that_has_just_changed_has_no_stamp(tmp_path, monkeypatch):
    monkeypatch.setattr("explanet.sources.stamps.SETTLING_NS", 3600 * 10**9)
    (tmp_path / "a.csv").write_text("n\n1\n")
    os.utime(tmp_path / "a.csv", (0, 0))
    assert stamp(str(tmp_path / "a.csv"), OPTIONS) is None


def test_the_stamp_follows_the_files_of_a_glob(tmp_path, settled):
    source, first = str(tmp_path / "*.csv"), tmp_path / "a.csv"
    first.write_text("n\n1\n")
    stamps = [stamp(source, OPTIONS)]
    assert stamps == [open_table(source, OPTIONS, tmp_path / "s.parquet").stamp] != [None]

    # The same size and time, as `rsync` or `cp -p` may leave them.
    (tmp_path / "new").write_text("n\n2\n")
    os.utime(tmp_path / "new", ns=(0, first.stat().st_mtime_ns))
    (tmp_path / "new").replace(first)
    stamps.append(stamp(source, OPTIONS))
    (tmp_path / "b.csv").write_text("n\n3\n")
    stamps.append(stamp(source, OPTIONS))
    assert len(set(stamps)) == 3


def test_a_duckdb_file_has_no_stamp(tmp_path, settled):
    duckdb.connect(tmp_path / "a.duckdb").close()
    assert stamp(str(tmp_path / "a.duckdb"), OPTIONS) is None


def test_a_source_that_is_gone(tmp_path):
    with pytest.raises(SourceError, match="no file"):
        stamp(str(tmp_path / "a.csv"), OPTIONS)
