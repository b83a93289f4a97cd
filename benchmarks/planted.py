"""Rules planted in a real table, whose correlations give every rule natural look-alikes."""

from collections.abc import Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from explanet.evaluation import membership
from explanet.model.description import Condition, Description, Field

Kind = Literal["additive", "boolean"]

EFFECTS = np.array([1.0, 0.7, 0.5])  # in standard deviations of the noise
RATES = np.array([0.6, 0.45, 0.35])
BASE_RATE = 0.08

MIN_SHARE, MAX_SHARE = 0.05, 0.3
# A condition matters if it keeps less than this share of the rows that the others select.
MAX_KEPT = 0.7
MAX_RULE_OVERLAP = 0.25
MATCHING_OVERLAP = 0.8
FINDINGS_READ = 5


class Planted(NamedTuple):
    table: pd.DataFrame
    """The given columns, and the new target `y`."""
    rules: list[str]
    """SQL predicates, the strongest first."""


class Score(NamedTuple):
    recall: float
    precision: float


def plant(table: pd.DataFrame, seed: int, kind: Kind = "additive") -> Planted:
    """Make a target `y` from three rules of one, two and three conditions, in a random order.

    An additive target is normal noise plus the effects of a row's rules. A Boolean one is true at
    the largest of their rates. A seed gives the same rules for both.
    """
    columns, rng = table.drop(columns="y", errors="ignore"), np.random.default_rng(seed)
    rules, covers = _distinct_rules(columns, rng)
    if kind == "additive":
        y = EFFECTS @ covers + rng.standard_normal(len(table))
    else:
        y = rng.random(len(table)) < (RATES[:, None] * covers).max(axis=0, initial=BASE_RATE)
    return Planted(columns.assign(y=y), rules)


def score(planted: Planted, findings: Sequence[str]) -> Score:
    """How well the first five predicates match the rules. A rule found twice counts once."""
    found = membership(planted.table, list(findings)[:FINDINGS_READ])
    hits = sum(
        any(jaccard(rule, finding) >= MATCHING_OVERLAP for finding in found)
        for rule in membership(planted.table, planted.rules)
    )
    return Score(hits / len(planted.rules), hits / max(len(found), 1))


def jaccard(first: np.ndarray, second: np.ndarray) -> float:
    return np.count_nonzero(first & second) / max(np.count_nonzero(first | second), 1)


def _distinct_rules(table: pd.DataFrame, rng: np.random.Generator) -> tuple[list[str], np.ndarray]:
    while True:
        drawn = [_draw_rule(table, length, rng) for length in rng.permutation(3) + 1]
        rules, covers = zip(*drawn, strict=True)
        if max(jaccard(*pair) for pair in combinations(covers, 2)) < MAX_RULE_OVERLAP:
            return list(rules), np.array(covers)


def _draw_rule(
    table: pd.DataFrame, length: int, rng: np.random.Generator
) -> tuple[str, np.ndarray]:
    while True:
        names = rng.permutation(table.columns)[:length]
        conditions, passes = zip(*(_draw_test(table[name], rng) for name in names), strict=True)
        cover = np.all(passes, axis=0)
        wider = min(np.delete(passes, at, axis=0).all(axis=0).mean() for at in range(length))
        if MIN_SHARE <= cover.mean() <= MAX_SHARE and cover.mean() < MAX_KEPT * wider:
            return Description(conditions).sql, cover


def _draw_test(column: pd.Series, rng: np.random.Generator) -> tuple[Condition, np.ndarray]:
    """A comparison with the value of a random row, and the rows that pass it."""
    present = column.dropna()
    [value] = present.iloc[[rng.integers(len(present))]].tolist()
    is_number = pd.api.types.is_any_real_numeric_dtype(column)
    operator = ("<=", ">")[rng.integers(2)] if is_number else "="
    compare = {"<=": column.le, ">": column.gt, "=": column.eq}[operator]
    condition = Condition(Field(column.name), operator, (value,))
    return condition, compare(value).to_numpy(bool, na_value=False)
