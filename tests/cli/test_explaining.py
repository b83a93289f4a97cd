import json
import subprocess
import sys

import pytest

import explanet
from explanet.model.options import ExplainOptions
from tests.tables import base_table


@pytest.fixture
def csv(tmp_path):
    base_table().assign(same=1, h=list("uv") * 300).to_csv(tmp_path / "base.csv", index=False)
    return tmp_path / "base.csv"


def test_findings_go_to_standard_output_and_notes_to_standard_error(run, csv):
    status, out, err = run("explain", csv, "--target", "y")
    assert status == 0
    assert "g = 'a'" in out
    assert "Note" not in out
    assert 'Note: Skipped "same": constant.' in err


def test_json_has_the_columns_of_subgroups(run, csv):
    answer = json.loads(
        run("explain", csv, "--target", "y", "--json", "--method", "wracc", "--top", 1).out
    )
    assert (answer["rows"], answer["mean"]) == (600, pytest.approx(base_table().y.mean()))
    [finding] = answer["findings"]
    assert list(finding) == list(explanet.explain(csv, "y").subgroups.columns)
    assert (finding["predicate"], finding["size"]) == ("\"g\" = 'a'", 200)


def test_flags_reach_the_stored_options(run, csv, tmp_path):
    flags = "--ignore same,h --min-support 0.2 --direction low --roles g=ordered --teleport size"
    assert (
        run("explain", csv, "--target", "y", *flags.split(), "--out", tmp_path / "r.duckdb").status
        == 0
    )
    result = explanet.load(tmp_path / "r.duckdb")
    assert (result.options.min_support, result.options.roles) == (0.2, {"g": "ordered"})
    assert result.notes == []
    assert (
        "g != 'a'" in run("show", tmp_path / "r.duckdb", "--method", "pagerank", "--alpha", 0.2).out
    )


def test_every_option_has_a_flag(run):
    text = run("explain", "--help").out
    assert [
        name for name in ExplainOptions.model_fields if f"--{name.replace('_', '-')} " not in text
    ] == []


def test_subgroups_can_come_from_a_file(run, csv, tmp_path):
    (tmp_path / "own.txt").write_text("g = 'b'\n\nh = 'u' AND g = 'a'\n")
    out = run(
        "explain",
        csv,
        "--target",
        "y",
        "--subgroups-file",
        tmp_path / "own.txt",
        "--method",
        "wracc",
        "--json",
    ).out
    assert [each["size"] for each in json.loads(out)["findings"]] == [100, 200]


def test_intervene_answers_or_prints_its_query(run, csv):
    arguments = "intervene", csv, "g != 'c'", "--by", "g = 'a'", "--target", "y"
    assert json.loads(run(*arguments, "--json").out)["explained_away"] > 0.9
    assert "Explained away" in run(*arguments).out
    assert run(*arguments, "--sql").out.startswith("WITH")


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--target yy", 1, 'Did you mean "y"?'),
        ("--target y --depth many", 2, "--depth"),
        ("--target y --where g=", 1, "g="),
        ("", 2, "--target"),
    ],
)
def test_errors_take_one_line(run, csv, flags, status, message):
    outcome = run("explain", csv, *flags.split())
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (status, "", 1)
    assert message in outcome.err


def test_out_never_overwrites_the_source(run, csv):
    before = csv.read_bytes()
    assert run("explain", csv, "--target", "y", "--out", csv).status == 1
    assert csv.read_bytes() == before


def test_help_loads_no_heavy_package():
    script = "import sys; from explanet import cli; cli.run(['--help']); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not {"numba", "numpy", "duckdb", "pandas"} & set(loaded.stdout.split())
