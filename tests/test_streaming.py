"""Tables that are too large to hold, acted out with small partitions and small tallies."""

import pytest

import explanet
from explanet.covers import selection, tallies
from explanet.discovery import binned
from explanet.discovery.drivers import sample
from explanet.sources import parquet
from tests.large import assert_same_result, varied_table
from tests.tables import assert_predicates_select_the_scored_rows, base_table


@pytest.mark.parametrize("target", ["real", "boolean", "rating"])
@pytest.mark.parametrize("most_distinct", [200, tallies.MOST_DISTINCT])
def test_streaming_shuffled_rows_gives_the_same_result(
    monkeypatch, tmp_path, target, most_distinct
):
    monkeypatch.setattr(tallies, "MOST_DISTINCT", most_distinct)
    monkeypatch.setattr(sample, "SAMPLE_ROWS", 3_000)
    table, file = varied_table(1, target), tmp_path / "rows.parquet"
    table.to_parquet(file)
    expected = explanet.explain(file, "y")

    table.sample(frac=1, random_state=0).to_parquet(file, row_group_size=1_000)
    monkeypatch.setattr(parquet, "MOST_CELLS_TO_COPY", 0)
    monkeypatch.setattr(selection, "PARTITION_ROWS", 700)
    monkeypatch.setattr(binned, "KEPT_SHARE", 0)
    found = explanet.explain(file, "y", memory_limit="1GB")
    assert_same_result(found, expected)
    assert_predicates_select_the_scored_rows(found, table)


def test_a_limit_too_low_for_python_is_refused():
    with pytest.raises(explanet.OptionError, match="at least 1GB"):
        explanet.explain(base_table(), "y", memory_limit="200MB")


def test_a_network_past_the_limit_is_refused():
    subgroups = [f"y > {step / 1000}" for step in range(6_000)]
    with pytest.raises(explanet.LimitError, match="Lower --max-candidates"):
        explanet.explain(base_table(), "y", subgroups=subgroups, memory_limit="1GB")
