import pytest

from explanet import cli
from explanet.model.errors import ResultError
from explanet.results import reports
from tests.report.cases import cloud, data_of


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cloud().to_csv("cloud.csv", index=False)
    return lambda command: cli.run(command.split())


def test_a_report_replaces_a_report_and_nothing_else(result, tmp_path):
    path = tmp_path / "page.html"
    result.report(path)
    result.report(path)
    assert data_of(path.read_text(encoding="utf-8"))["run"]["rows"] == result.run["rows"]
    path.write_text("<!doctype html><title>explanet</title>")
    for place in path, tmp_path, tmp_path / "missing" / "page.html":
        with pytest.raises(ResultError, match=r"not an explanet report|folder does not exist"):
            result.report(place)
    assert path.read_text() == "<!doctype html><title>explanet</title>"


def test_a_failure_leaves_the_earlier_report(result, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("No space left on device")

    result.report(tmp_path / "page.html")
    before = (tmp_path / "page.html").read_bytes()
    monkeypatch.setattr(reports, "offline_page", fail)
    with pytest.raises(ResultError, match="No space left"):
        result.report(tmp_path / "page.html")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("explain cloud.csv --target b", "explain"),
        ("aspects cloud.csv --row 0", "outlying_aspects"),
        ("contrast cloud.csv --row 0 --label kind", "contrast_subspaces"),
    ],
)
def test_each_command_writes_a_report(run, tmp_path, command, kind):
    assert run(f"{command} --out saved.duckdb --report direct.html") == 0
    assert run("show saved.duckdb --report shown.html") == 0
    assert run("report saved.duckdb") == 0
    assert run("report saved.duckdb --source cloud.csv --out full.html") == 0
    direct, shown, saved, full = (
        data_of((tmp_path / f"{name}.html").read_text(encoding="utf-8"))
        for name in ("direct", "shown", "saved", "full")
    )
    assert direct["run"]["kind"] == kind
    assert (direct, shown) == (full, saved)
    assert (direct == saved) == (kind == "explain")


def test_a_wrong_place_is_refused_before_the_work(run, capsys):
    assert run("explain missing.csv --target b --report cloud.csv") == 1
    assert "Will not replace cloud.csv" in capsys.readouterr().err
