"""The population as the search sees it: a byte per row and axis, and the target in units."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from explanet.covers.population import Population
from explanet.covers.selection import Columns
from explanet.discovery.axis import Axis
from explanet.discovery.columns import profile_columns, skipped_notes
from explanet.discovery.decoding import values_sql
from explanet.discovery.language import MAX_SEARCH_LEVELS, Language, search_axis
from explanet.discovery.significance import Choices, SearchSpace
from explanet.kernels.histograms import Codes, histograms
from explanet.kernels.runtime import in_parallel
from explanet.model.metric import Integers, Metric, Scale, smallest_size
from explanet.model.options import SearchOptions

# The share of the memory limit up to which the codes are kept between the search's passes.
KEPT_SHARE = 0.25


class Coded(NamedTuple):
    """One partition."""

    codes: Codes
    units: Integers


@dataclass(frozen=True)
class BinnedRows:
    language: Language
    metric: Metric
    min_size: int
    rows: Sequence[Coded] | Population
    """The partitions, or else where to read them anew for each pass."""

    def histograms(self, sets: Integers, offsets: Integers, step: str | None) -> Integers:
        """All that the search asks of the rows: a count and a total for each cell of each set."""
        widths = self.language.widths
        if not isinstance(self.rows, Population):
            return histograms(self.rows, widths, sets, offsets)
        used, renumbered = np.unique(sets, return_inverse=True)
        axes, scale = [self.language.axes[at] for at in used], self.metric.scale
        measure = partial(_histograms, axes, scale, widths[used], renumbered, offsets)
        return self.rows.total(_expressions(self.rows, axes), measure, step)


class Binning(NamedTuple):
    rows: BinnedRows
    space: SearchSpace
    """What the p-values allow for."""
    exact_axes: list[Axis]
    notes: list[str]

    @classmethod
    def of(cls, population: Population, options: SearchOptions) -> Self:
        metric, min_size = population.metric, smallest_size(population.rows, options.min_support)
        profiles = profile_columns(population, population.target.column, options)
        exact = [axis for profile in profiles for axis in profile.axes]
        axes = [search_axis(axis, options, min_size) for axis in exact]
        notes = skipped_notes(profiles) + [
            f'Searched the {axis.named} commonest values of "{axis.field.column}".'
            for axis, whole in zip(axes, exact, strict=True)
            if axis.named == MAX_SEARCH_LEVELS < whole.named
        ]
        rows: Sequence[Coded] | Population = population
        table = population.table
        if not table.cluster and metric.rows * (len(axes) + 8) <= KEPT_SHARE * table.memory_bytes:
            partitions = population.partitions(_expressions(population, axes))
            rows = [_coded(axes, metric.scale, columns) for columns in partitions]
        language = Language(axes, min_size, options.conditions == "equality")
        space = SearchSpace({axis.field: Choices.of(axis) for axis in exact}, options.depth)
        return cls(BinnedRows(language, metric, min_size, rows), space, exact, notes)


def codes_of(axes: Sequence[Axis], columns: Columns, rows: int) -> Codes:
    codes = np.empty((len(axes), rows), np.uint8)

    def fill(at: int) -> None:
        codes[at] = axes[at].bins_of(columns[at])

    in_parallel(fill, range(len(axes)), rows)
    return codes


def spans(count: int, most: int) -> list[tuple[int, int]]:
    """`range(count)` in at most so many even pieces."""
    return list(pairwise(np.linspace(0, count, min(count, most) + 1).astype(int).tolist()))


def _expressions(population: Population, axes: Sequence[Axis]) -> list[str]:
    return [population.target.sql, *(values_sql(population.table, axis.field) for axis in axes)]


def _coded(axes: Sequence[Axis], scale: Scale, columns: Columns) -> Coded:
    target, *fields = columns
    return Coded(codes_of(axes, fields, len(target)), scale.units(target.to_numpy()))


def _histograms(
    axes: Sequence[Axis],
    scale: Scale,
    widths: Integers,
    sets: Integers,
    offsets: Integers,
    columns: Columns,
) -> Integers:
    return histograms([_coded(axes, scale, columns)], widths, sets, offsets)
