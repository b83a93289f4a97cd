"""The population as the search sees it: a byte per row and axis, and the target in units."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from explanet.covers.population import Population
from explanet.discovery.axis import Axis
from explanet.discovery.columns import profile_columns, skipped_notes
from explanet.discovery.language import MAX_SEARCH_LEVELS, Language, search_axis
from explanet.discovery.significance import Choices, SearchSpace
from explanet.kernels.histograms import add_histograms
from explanet.kernels.runtime import THREADS, in_parallel
from explanet.model.metric import Integers, Metric, smallest_size
from explanet.model.options import SearchOptions


@dataclass(frozen=True)
class BinnedRows:
    language: Language
    codes: NDArray[np.uint8]
    units: Integers
    metric: Metric
    min_size: int

    def histograms(self, sets: Integers, offsets: Integers) -> Integers:
        """All that the search asks of the rows: a count and a total for each cell of each set."""
        cells = np.zeros((offsets[-1], 2), np.int64)

        def add(span: tuple[int, int]) -> None:
            own_sets, own_offsets = sets[span[0] : span[1]], offsets[span[0] : span[1] + 1]
            add_histograms(
                self.codes, self.units, self.language.widths, own_sets, own_offsets, cells
            )

        in_parallel(add, spans(len(sets), 2 * THREADS))
        return cells


def spans(count: int, most: int) -> list[tuple[int, int]]:
    """`range(count)` in at most so many even pieces."""
    return list(pairwise(np.linspace(0, count, min(count, most) + 1).astype(int).tolist()))


def bin_rows(
    population: Population,
    options: SearchOptions,
    keep: Callable[[Axis, pa.ChunkedArray], None] | None = None,
) -> tuple[BinnedRows, SearchSpace, list[str]]:
    """The binned rows, the space that p-values allow for, and notes on what is left out.

    `keep` sees each field with its exact values, which are not held on to here.
    """
    metric = population.metric
    min_size = smallest_size(metric.rows, options.min_support)
    axes, codes, profiles, notes, choices = [], [], [], [], {}
    for profile in profile_columns(population, population.target.column, options):
        for exact, column in profile.fields:
            axis = search_axis(exact, options, min_size)
            axes.append(axis)
            if keep:
                keep(exact, column)
            choices[axis.field] = Choices.of(exact)
            codes.append(axis.bins_of(column).astype(np.uint8))
            if axis.named == MAX_SEARCH_LEVELS < exact.named:
                notes.append(f'Searched the {axis.named} commonest values of "{profile.column}".')
        profiles.append(replace(profile, fields=()))
    language = Language(axes, min_size, options.conditions == "equality")
    stacked = np.array(codes, np.uint8).reshape(len(axes), metric.rows)
    rows = BinnedRows(language, stacked, population.units, metric, min_size)
    return rows, SearchSpace(choices, options.depth), skipped_notes(profiles) + notes
