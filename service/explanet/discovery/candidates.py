"""The nodes of the network: found by our search, found by the paper's, or given by the user."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from statistics import NormalDist

import numpy as np

from explanet.covers.bitmaps import cover_digests, cover_totals
from explanet.covers.population import Population
from explanet.discovery.binned import Binning
from explanet.discovery.columns import skipped_notes
from explanet.discovery.paper import paper_profiles, paper_search
from explanet.discovery.search import Findings, Plan, search
from explanet.discovery.significance import Choices, SearchSpace
from explanet.model.description import Description
from explanet.model.errors import LimitError, counted
from explanet.model.metric import Integers
from explanet.model.options import ExplainOptions, MineOptions

EXPLAIN_BUDGET = 5e9
MINE_BUDGET = 1e11
NEAR_DUPLICATE_OVERLAP = 0.75
MAX_ALIASES = 20
# Aliases take places in the search but not in the network, so the search is asked for more.
_SPARE = 16
_SINGLES_EVERY = 10


@dataclass
class Candidates:
    descriptions: list[Description]
    costs: list[float]
    """What each p-value must be corrected by; see `significance`."""
    notes: list[str]
    aliases: dict[Description, list[Description]] = field(default_factory=dict)
    sizes: dict[Description, int] = field(default_factory=dict)


def top_subgroups(
    population: Population, options: MineOptions
) -> tuple[list[Description], Integers, Integers, list[str]]:
    """The plain top-k by WRAcc: descriptions, sizes, totals and notes."""
    if options.preset == "paper":
        profiles = paper_profiles(population, options)
        return *paper_search(population, profiles, options, options.top), skipped_notes(profiles)
    rows, _, _, notes = Binning.of(population.holding(len(population.table.types)), options)
    findings = search(rows, Plan(options.depth, options.top, MINE_BUDGET, stop_at_budget=True))
    if findings.exact_depth < options.depth:
        raise LimitError(
            f"An exact search of {len(rows.language.axes):,} columns is past the limit at depth "
            f"{findings.exact_depth + 1}. Lower --depth or --bins, raise --min-support or choose "
            "--columns; or use explain, which narrows the search by itself."
        )
    return findings.descriptions(), findings.sizes, findings.totals, notes


def earned(population: Population, binning: Binning, options: ExplainOptions) -> Candidates:
    """Subgroups whose every condition earns its place, one per cover."""
    rows, space, notes = binning.rows, binning.space, [*binning.notes]
    cap, language = options.max_candidates, rows.language
    # A passenger condition could be any condition of the language, so the test allows for all.
    level = min(options.significance / max(len(language.table), 1), 0.4)
    plan = Plan(
        options.depth,
        cap * _SPARE,
        EXPLAIN_BUDGET,
        earning_z=-NormalDist().inv_cdf(level),
        max_overlap=NEAR_DUPLICATE_OVERLAP,
        per_set=max(32, cap // max(len(language.axes), 1)),
    )
    findings = search(rows, plan)
    # People ask about single columns, so each keeps its best subgroup whatever the cap.
    singles = search(rows, replace(plan, depth=1, top=max(cap // _SINGLES_EVERY, 1), per_set=1))
    sums = _leading(findings, cap + 1)
    reserved = _leading(singles, cap)
    aliases = _merge_equal_covers(population, sums | reserved)
    if findings.exact_depth < options.depth:
        notes.append(
            f"Searched every combination of up to {counted(findings.exact_depth, 'column')}, but "
            "only the most promising larger ones. Fewer --columns allow a full search."
        )
    if len(aliases) > cap:
        notes.append(_cap_note(cap))
    spared = {*sorted(aliases, key=lambda each: each not in reserved or cap < _SINGLES_EVERY)[:cap]}
    kept = [each for each in aliases if each in spared]
    sizes = {each: size for each, (size, _) in (sums | reserved).items()}
    return Candidates(kept, [space.cost(each) for each in kept], notes, aliases, sizes)


def _leading(findings: Findings, wanted: int) -> dict[Description, tuple[int, int]]:
    """Size and total of the first findings, enough to hold `wanted` distinct covers."""
    sums = list(zip(findings.sizes.tolist(), findings.totals.tolist(), strict=True))
    distinct = list(dict.fromkeys(sums))
    count = sums.index(distinct[wanted]) if len(distinct) > wanted else len(sums)
    return dict(zip(findings.descriptions(count), sums, strict=False))


def _merge_equal_covers(
    population: Population, sums: dict[Description, tuple[int, int]]
) -> dict[Description, list[Description]]:
    """The first description of each cover, with its others. Only equal sums need a closer look."""
    copies = Counter(sums.values())
    tied = [each for each, own in sums.items() if copies[own] > 1]
    digests = dict(zip(tied, cover_digests(population, tied), strict=True))
    by_cover: dict[object, list[Description]] = {}
    for description, own in sums.items():
        by_cover.setdefault((own, digests.get(description)), []).append(description)
    # A longer description of the same rows is a detour, not another name.
    return {
        first: [each for each in others if len(each.terms) == len(first.terms)][:MAX_ALIASES]
        for first, *others in by_cover.values()
    }


def published(population: Population, options: ExplainOptions) -> Candidates:
    cap, profiles = options.max_candidates, paper_profiles(population, options)
    found, _, _ = paper_search(population, profiles, options, cap + 1)
    choices = {axis.field: Choices.of(axis) for each in profiles for axis in each.axes}
    space = SearchSpace(choices, options.depth)
    notes = skipped_notes(profiles) + ([_cap_note(cap)] if len(found) > cap else [])
    return Candidates(found[:cap], [space.cost(each) for each in found[:cap]], notes)


def given(population: Population, texts: tuple[str, ...], cap: int) -> Candidates:
    from explanet.covers.parsing import parse_descriptions

    descriptions = list(dict.fromkeys(parse_descriptions(texts, population.table)))
    cost, notes = math.log(len(descriptions)), []
    if repeats := len(texts) - len(descriptions):
        notes.append(f"Left out {counted(repeats, 'repeat')} among the given subgroups.")
    if len(descriptions) > cap:
        sizes, totals = cover_totals(population, descriptions)
        scores = population.metric.excess(sizes, totals) / np.sqrt(np.maximum(sizes, 1))
        descriptions = [
            descriptions[at] for at in np.sort(np.argsort(-scores, kind="stable")[:cap])
        ]
        notes.append(_cap_note(cap))
    return Candidates(descriptions, [cost] * len(descriptions), notes)


def _cap_note(cap: int) -> str:
    return f"The network is capped at {cap:,} subgroups; --max-candidates sets how many."
