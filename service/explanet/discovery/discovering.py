"""All of discovery in one place: the nodes of the network, and the drivers among them."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from explanet.covers.bitmaps import cover_digests, cover_totals
from explanet.covers.extremes import tamed_views
from explanet.covers.population import Population
from explanet.discovery import candidates
from explanet.discovery.binned import Binning, codes_of
from explanet.discovery.candidates import MAX_ALIASES, Candidates
from explanet.discovery.columns import chosen_columns
from explanet.discovery.decoding import values_sql
from explanet.discovery.drivers.aliases import aliases_of
from explanet.discovery.drivers.axes import FineAxis
from explanet.discovery.drivers.effects import Effects, measure_effects
from explanet.discovery.drivers.free import FreeRules
from explanet.discovery.drivers.given import GivenRules
from explanet.discovery.drivers.language import RuleLanguage
from explanet.discovery.drivers.model import Model, Rule
from explanet.discovery.drivers.rare import rare_level_notes
from explanet.discovery.drivers.sample import Sample, draw_sample
from explanet.discovery.drivers.selection import Proposer, select_drivers
from explanet.discovery.leaks import leak_notes
from explanet.model.description import Description
from explanet.model.errors import counted
from explanet.model.metric import smallest_size
from explanet.model.options import ExplainOptions


@dataclass
class Drivers:
    """In order of rank."""

    rules: list[Rule] = field(default_factory=list)
    figures: dict[str, pa.Array] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    total: float = 0.0
    """That of their `Effects`."""


def discover(population: Population, options: ExplainOptions) -> tuple[Candidates, Drivers]:
    """Of two views of the target, the one whose drivers account for more of its total."""
    views = tamed_views(population, smallest_size(population.rows, options.min_support))
    options = options.model_copy(update={"significance": options.significance / len(views)})
    found = [_discover(population, tamed, notes, options) for tamed, notes in views]
    return max(found, key=lambda pair: pair[1].total)


def _discover(
    population: Population, tamed: Population, notes: list[str], options: ExplainOptions
) -> tuple[Candidates, Drivers]:
    tamed = tamed.holding(len(population.table.types))
    if options.subgroups is not None:
        nodes = candidates.given(population, options.subgroups, options.max_candidates)
        drivers = _drivers_among(tamed, nodes, options)
    elif options.preset == "paper":
        nodes = candidates.published(population, options)
        drivers = _drivers_among(tamed, nodes, options)
    elif options.conditions == "equality":
        nodes = candidates.earned(tamed, Binning.of(tamed, options), options)
        drivers = _drivers_among(tamed, nodes, options)
    else:
        nodes, drivers = _search_both(tamed, options)
    nodes.notes[:0] = notes
    return nodes, drivers


def _drivers_among(population: Population, nodes: Candidates, options: ExplainOptions) -> Drivers:
    if not nodes.descriptions:
        return Drivers()
    proposer = GivenRules(population, nodes.descriptions, nodes.costs, options.min_support)
    return _drivers(population, proposer.sample, proposer, options)


def _search_both(population: Population, options: ExplainOptions) -> tuple[Candidates, Drivers]:
    binning = Binning.of(population, options)
    nodes = candidates.earned(population, binning, options)
    exact, space, coarse = binning.exact_axes, binning.space, binning.rows.language
    del binning  # Its codes may be large.
    if not exact:
        return nodes, Drivers()
    keyed_on = chosen_columns(population.table, population.target.column, options)
    fields = [values_sql(population.table, axis.field) for axis in exact]
    sample, columns = draw_sample(population, keyed_on, fields, options.min_support)
    axes = [FineAxis.of(*pair, sample) for pair in zip(exact, columns, strict=True)]
    language = RuleLanguage(sample, axes, space)
    proposer = FreeRules(language, coarse, codes_of(coarse.axes, columns, len(sample)))
    drivers = _drivers(population, sample, proposer, options)
    if np.ptp(sample.y):
        model = Model(sample, drivers.rules)
        drivers.notes += rare_level_notes(language, model, options.significance)
    drivers.notes += leak_notes(language)
    aliases = {rule.description: list(aliases_of(language, rule)) for rule in drivers.rules}
    _put_first(population, nodes, drivers.rules, aliases, options.max_candidates)
    return nodes, drivers


def _drivers(
    population: Population, sample: Sample, proposer: Proposer, options: ExplainOptions
) -> Drivers:
    if not np.ptp(sample.y):
        return Drivers()
    model = select_drivers(sample, proposer, options.significance, options.max_drivers)
    model, effects = _confirmed(population, model)
    notes = []
    if len(model.rules) == options.max_drivers:
        notes.append(
            f"Stopped at {counted(len(model.rules), 'driver')}; --max-drivers sets how many."
        )
    if sample.is_partial:
        notes.append(
            f"Drivers were chosen on a sample of {len(sample):,} rows, and measured on all."
        )
    if effects is None:
        return Drivers(notes=notes)
    p_values = [trial.p_value for trial in model.trials()]
    figures = effects._asdict() | {"effect_p_value": np.array(p_values)}
    del figures["size"]
    order = np.argsort(-effects.explained_share.round(9), kind="stable")
    in_order = {name: pa.array(values[order]) for name, values in figures.items()}
    return Drivers([model.rules[index] for index in order], in_order, notes, effects.total)


def _confirmed(population: Population, model: Model) -> tuple[Model, Effects | None]:
    """Without the drivers that fall short on all rows, and in the target's own units."""
    while model.rules:
        effects = measure_effects(population, [rule.description for rule in model.rules])
        fails = effects.are_trifles(population.rows) | (effects.size < model.sample.min_size)
        fails |= population.scale.sign * effects.effect <= 0
        if not fails.any():
            return model, effects
        model = model.without(int(np.where(fails, effects.explained_share, np.inf).argmin()))
    return model, None


def _put_first(
    population: Population,
    nodes: Candidates,
    drivers: list[Rule],
    aliases: dict[Description, list[Description]],
    cap: int,
) -> None:
    """Make the drivers the first nodes. Any other description of their rows becomes an alias."""
    if not drivers:
        return
    sizes = set(cover_totals(population, list(aliases))[0].tolist())
    rivals = [each for each in nodes.descriptions if nodes.sizes[each] in sizes]
    rivals += [alias for own in aliases.values() for alias in own]
    digests = dict(
        zip([*aliases, *rivals], cover_digests(population, [*aliases, *rivals]), strict=True)
    )
    costs = dict(zip(nodes.descriptions, nodes.costs, strict=True))
    for driver in aliases:
        equals = [each for each in rivals if digests[each] == digests[driver]]
        names = dict.fromkeys(
            name for each in equals for name in (each, *nodes.aliases.get(each, ()))
        )
        nodes.aliases[driver] = [name for name in names if name != driver][:MAX_ALIASES]
        for each in equals:
            costs.pop(each, None)
    costs = {rule.description: rule.cost for rule in drivers} | costs
    nodes.descriptions = list(costs)[: max(cap, len(drivers))]
    nodes.costs = [costs[each] for each in nodes.descriptions]
