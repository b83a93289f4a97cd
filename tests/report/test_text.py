"""What the terminal says about drivers and their look-alikes."""

import re

import numpy as np
import pandas as pd
import pytest
from rich.console import Console

import explanet
from explanet.model.wording import percent
from explanet.report.phrases import Phrases
from explanet.report.text import explainers_view, findings_view
from tests.tables import base_table


def words_of(view):
    console = Console(width=300)
    with console.capture() as captured:
        console.print(view)
    return captured.get()


def test_a_look_alike_shows_the_gaps_that_its_share_compares():
    rng = np.random.default_rng(0)
    driver = rng.random(4_000) < 0.4
    inside = driver & (rng.random(4_000) < 0.5)
    inside[np.flatnonzero(~driver)[:5]] = True
    y = 3 * driver + 0.5 * inside + 6 * (inside & ~driver) + rng.normal(size=4_000)
    table = pd.DataFrame({"driver": driver, "inside": inside, "y": y})
    result = explanet.explain(table, "y", subgroups=["driver", "inside"], max_drivers=1)
    [edge] = result.look_alikes.to_dict("records")
    line = Phrases.of(result).look_alike(edge)
    share, before, after = re.search(r"explains (\d+)% .* from (\S+) to (\S+)$", line).groups()
    assert 1 - float(after) / float(before) == pytest.approx(int(share) / 100, abs=0.01)


def test_a_masked_driver_is_called_so():
    rng = np.random.default_rng(0)
    strong = rng.random(4_000) < 0.5
    weak = rng.random(4_000) < np.where(strong, 0.2, 0.8)
    y = 5 * strong + weak + rng.normal(size=4_000)
    result = explanet.explain(pd.DataFrame({"strong": strong, "weak": weak, "y": y}), "y")
    first, second = repr(result).split("2. weak = true")
    assert "masked" not in first
    assert "masked: it lies above" in second


def test_a_driver_of_most_rows_shows_the_mean_of_the_others():
    table = pd.DataFrame({"g": ["a"] * 540 + ["b"] * 60, "y": [9, 11] * 270 + [1, 3] * 30})
    assert "the other 60 rows, at 2.0" in repr(explanet.explain(table, "y"))


def test_the_footer_counts_the_drivers_that_top_hides():
    table = base_table().assign(h=[0, 1] * 300, y=lambda t: t.y + 3 * t.h)
    result = explanet.explain(table, "y")
    everything = percent(result.drivers.variance_share.sum())
    cut, whole = (
        words_of(findings_view(result, "drivers", result.findings_arrow(top=top))) for top in (1, 2)
    )
    assert f"hides 1 of the 2 drivers; all together account for {everything}" in cut
    assert "hides" not in whole


@pytest.mark.parametrize(
    ("subgroup", "words"),
    [("coin", "does not deviate"), ("FALSE", "holds no row"), ("g != 'b'", "all drivers")],
)
def test_why_explains_only_what_deviates(subgroup, words):
    result = explanet.explain(base_table().assign(coin=[True, False] * 300), "y")
    view = explainers_view(result, result.intervene(subgroup), result.explainers_arrow(subgroup))
    assert words in words_of(view)
