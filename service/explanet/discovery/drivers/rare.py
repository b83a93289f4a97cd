"""Levels that stand out, but hold too few rows to be a driver."""

import numpy as np

from explanet.discovery.drivers.language import RuleLanguage
from explanet.discovery.drivers.model import Clause, Model
from explanet.kernels.clauses import Forces

_TRIED = 20
_NAMED = 3
# A note is a finding too, so it gets only a small part of the error rate.
_STRICTER = 10


def rare_level_notes(language: RuleLanguage, model: Model, significance: float) -> list[str]:
    sample, spread = language.sample, np.std(model.residuals)
    if spread < 1e-6:
        return []
    forces = Forces.plain(model.residuals / spread, sample.weights)
    pulls, rows, weights, _ = language.scan((), forces).T
    gains = np.where((pulls > 0) & (weights < sample.min_weight), pulls**2, 0) / np.maximum(
        2 * rows, 1
    )
    levels = [
        (float(np.float32(gain)), Clause(axis, fine.bins_of_runs(np.array([level]))))
        for axis, (fine, start) in enumerate(zip(language.axes, language.offsets, strict=False))
        if not fine.axis.has_thresholds
        for level, gain in enumerate(gains[start : start + fine.axis.named])
        if gain > 0
    ]
    levels.sort(key=lambda each: -each[0])
    rules = [(gain, language.rule([clause])) for gain, clause in levels[:_TRIED]]
    names = [
        str(rule.description)
        for gain, rule in rules
        if gain > model.price * rule.penalty
        and model.trial(rule).p_value <= significance / _STRICTER
    ]
    if not names:
        return []
    shown = "; ".join(names[:_NAMED]) + "; and others" * (len(names) > _NAMED)
    return [
        f"Standing out, but in fewer than the {sample.min_size:,} rows that a driver needs: "
        f"{shown}. A lower --min-support lets smaller segments in."
    ]
