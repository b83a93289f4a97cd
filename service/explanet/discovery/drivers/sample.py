"""The rows on which drivers are chosen: all of them, or a sample that ignores their order."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from explanet.covers.population import Population
from explanet.covers.sampling import draw
from explanet.model.metric import Floats, Integers, smallest_size

SAMPLE_ROWS = 100_000
_SAMPLE_VALUES = 50_000_000


@dataclass(frozen=True)
class Sample:
    y: Floats
    """Higher in the direction sought: 0 or 1, or else with mean 0 and variance 1."""
    weights: Floats
    """How many rows of the population each stands for."""
    is_boolean: bool
    min_size: int
    is_partial: bool

    def __len__(self) -> int:
        return len(self.y)

    @property
    def min_weight(self) -> float:
        return self.min_size - 1e-6


def draw_sample(
    population: Population,
    keyed_on: Collection[str],
    expressions: Sequence[str],
    min_support: float,
    are_tests: bool = False,
) -> tuple[Sample, list[pa.Array]]:
    """The sample, and the expressions on it. Log-odds allow for a rare value's larger share."""
    min_size = max(smallest_size(population.rows, min_support), 2)
    wanted = min(SAMPLE_ROWS, _SAMPLE_VALUES // max(len(keyed_on), 1))
    levels, weights, columns = draw(population, keyed_on, expressions, wanted, are_tests)
    is_boolean = population.scale.is_binary
    y = (
        levels.astype(float)
        if is_boolean
        else _standardised(levels, round(min_size / weights.max()))
    )
    return Sample(y, weights, is_boolean, min_size, population.rows > wanted), columns


def pack(selected: NDArray[np.bool]) -> NDArray[np.uint64]:
    bitmap = np.zeros(-(-len(selected) // 64), np.uint64)
    bitmap.view(np.uint8)[: -(-len(selected) // 8)] = np.packbits(selected, bitorder="little")
    return bitmap


def unpack(bitmap: NDArray[np.uint64], rows: int) -> NDArray[np.bool]:
    return np.unpackbits(bitmap.view(np.uint8), axis=-1, count=rows, bitorder="little").view(bool)


def _standardised(units: Integers, min_size: int) -> Floats:
    """Winsorised first, so that no driver can rest on fewer than half the rows it must hold."""
    ordered = np.sort(units)
    median = ordered[len(ordered) // 2]
    below, above = int(np.sum(ordered < median)), int(np.sum(ordered > median))
    low = ordered[min(min_size // 2, below // 20)]
    high = ordered[-1 - min(min_size // 2, above // 20)]
    capped = np.clip(units, low, high) - median
    centred = capped - int(capped.sum()) / len(capped)
    standardised: Floats = centred / (np.sqrt(np.mean(centred**2)) or 1.0)
    return standardised
