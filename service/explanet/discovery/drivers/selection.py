"""Forward selection: add the best driver, refine all of them, and drop those no longer needed."""

from collections.abc import Sequence
from itertools import combinations
from typing import Protocol

from explanet.discovery.drivers.model import TIE, Model, Rule, Trial, best_of
from explanet.discovery.drivers.sample import Sample
from explanet.model.progress import report

_STARTS_REFINED = 3
_SAME_HILL = 0.7
_SWEEPS = 3
# A blend that scores worse by less than this may still win once the other drivers adapt.
_WORTH_SETTLING = 3.0
# A driver is a trifle if it explains less than this much of what the others leave, and also
# less than this much of what they explain together.
_TRIFLE_OF_REST, _TRIFLE_OF_ALL = 0.006, 0.06


class Proposer(Protocol):
    """Where rules come from."""

    def starts(self, model: Model) -> Sequence[Rule]:
        """Rules that may explain what the model leaves, the most promising first."""

    def neighbours(self, trial: Trial) -> Sequence[Rule]:
        """Rules that may do the trial's job better."""

    def blends(self, one: Rule, other: Rule) -> Sequence[Rule]:
        """Rules that may replace one of these, or both."""

    def parts(self, rule: Rule) -> Sequence[Rule]:
        """Rules that may be one of several that this rule lumps together."""

    def shortened(self, trial: Trial) -> Rule:
        """The rule as it should be shown."""


def select_drivers(sample: Sample, proposer: Proposer, significance: float, most: int) -> Model:
    model = Model(sample)
    for _ in range(2 * most):
        report("Choosing drivers", len(model.rules) / most)
        rule = _next_rule(model, proposer, significance) if len(model.rules) < most else None
        if rule is None:
            break
        longer = _settled(model.replacing(len(model.rules), rule), proposer, significance)
        fits_better = longer.likelihood > model.likelihood + TIE
        if not fits_better and longer.score(model.price) <= model.score(model.price) + TIE:
            break
        model = longer
    for repair in (_reconsidered, _blended, _unlumped):
        repaired = repair(model, proposer, significance)
        model = repaired if len(repaired.rules) <= most else model
    for index in range(len(model.rules)):
        trial = model.without(index).trial(model.rules[index])
        model = model.replacing(index, proposer.shortened(trial))
    return _pruned(model, significance)


def _next_rule(model: Model, proposer: Proposer, significance: float) -> Rule | None:
    starts = [trial for trial in map(model.trial, proposer.starts(model)) if trial.gain > 0]
    starts.sort(
        key=lambda trial: -round(trial.score(trial.price) * trial.price / trial.noise_price / TIE)
    )
    refined = [_refined(trial, proposer) for trial in _unlike(starts)]
    worthy = [trial for trial in (*refined, *starts) if _is_worthy(trial, significance)]
    return best_of(worthy, _common_price(worthy)).rule if worthy else None


def _unlike(starts: Sequence[Trial]) -> list[Trial]:
    """The first few starts, without those that would only climb the same hill as another."""
    chosen: list[Trial] = []
    for start in starts:
        if len(chosen) == _STARTS_REFINED:
            break
        if all(start.rule.overlap(other.rule) < _SAME_HILL for other in chosen):
            chosen.append(start)
    return chosen


def _common_price(trials: Sequence[Trial]) -> float:
    return max(trials, key=lambda trial: trial.gain).price


def _is_worthy(trial: Trial, significance: float) -> bool:
    """The p-value is the stricter test, unless the table is so large that evidence is capped."""
    pays = trial.gain > (trial.others.price - 1) * trial.rule.cost + TIE
    return pays and trial.p_value <= significance


def _refined(trial: Trial, proposer: Proposer) -> Trial:
    """Climb from neighbour to neighbour."""
    price = trial.price
    while True:
        better = best_of([trial, *map(trial.others.trial, proposer.neighbours(trial))], price)
        if better is trial:
            return trial
        trial = better


def _settled(model: Model, proposer: Proposer, significance: float) -> Model:
    """Each driver refined given the others, until none moves."""
    unmoved, index = 0, 0
    for _ in range(_SWEEPS * len(model.rules)):
        if unmoved >= len(model.rules):
            break
        index %= len(model.rules)
        trial = model.without(index).trial(model.rules[index])
        refined = _refined(trial, proposer) if trial.gain > TIE else trial
        if refined is not trial and _is_worthy(refined, significance):
            model, unmoved = model.replacing(index, refined.rule), 0
        index, unmoved = index + 1, unmoved + 1
    return _pruned(model, significance)


def _reconsidered(model: Model, proposer: Proposer, significance: float) -> Model:
    """An early driver may be a blend of later ones. Seek each afresh, given all the others."""
    for index in range(len(model.rules)):
        if not index < len(model.rules) > 1:
            break
        others = model.without(index)
        rule = _next_rule(others, proposer, significance)
        if rule and rule.description != model.rules[index].description:
            rivals = [others.trial(model.rules[index]), others.trial(rule)]
            if best_of(rivals, _common_price(rivals)).rule is rule:
                model = _settled(model.replacing(index, rule), proposer, significance)
    return model


def _blended(model: Model, proposer: Proposer, significance: float) -> Model:
    """Two drivers can prop each other up, so that neither improves alone."""
    for one, other in combinations(model.rules, 2):
        for blend in proposer.blends(one, other):
            for gone in ((one, other), (one,), (other,)):
                if one not in model.rules or other not in model.rules:
                    continue
                rest = Model(model.sample, [rule for rule in model.rules if rule not in gone])
                trial = rest.trial(blend)
                if trial.gain <= TIE:
                    continue
                price, rival = trial.price, rest.replacing(len(rest.rules), blend)
                if rival.score(price) > model.score(price) - _WORTH_SETTLING:
                    rival = _settled(rival, proposer, significance)
                    model = rival if rival.score(price) > model.score(price) + TIE else model
    return model


def _unlumped(model: Model, proposer: Proposer, significance: float) -> Model:
    """A set of levels can stand for two drivers, of which it fits neither well."""
    for rule in model.rules:
        if rule not in model.rules or not (parts := proposer.parts(rule)):
            continue
        index = model.rules.index(rule)
        trials = list(map(model.without(index).trial, parts))
        part = best_of(trials, model.price)
        rival = model.replacing(index, part.rule)
        if part.gain > 0 and (second := _next_rule(rival, proposer, significance)):
            rival = _settled(rival.replacing(len(rival.rules), second), proposer, significance)
            model = rival if rival.score(model.price) > model.score(model.price) + TIE else model
    return model


def _pruned(model: Model, significance: float) -> Model:
    while model.rules:
        trials = model.trials()
        explained = model.likelihood - Model(model.sample).likelihood
        trifle = min(_TRIFLE_OF_REST * model.deviance / 2, _TRIFLE_OF_ALL * explained)
        needless = [t for t in trials if t.gain < trifle or not _is_worthy(t, significance)]
        if not needless:
            break
        model = min(reversed(needless), key=lambda trial: round(trial.gain / TIE)).others
    return model
