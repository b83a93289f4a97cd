"""The rows on which drivers are chosen: all of them, or a sample that ignores their order."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explanet.covers.population import Population
from explanet.model.metric import Floats, Integers, smallest_size
from explanet.model.sql import identifier, query

SAMPLE_ROWS = 100_000
_SAMPLE_VALUES = 50_000_000


@dataclass(frozen=True)
class Sample:
    positions: Integers | None
    """Where the rows lie in the population; None if they are all of it."""
    y: Floats
    """Higher in the direction sought: 0 or 1, or else with mean 0 and variance 1."""
    weights: Floats
    """How many rows of the population each stands for."""
    is_boolean: bool
    min_size: int

    def __len__(self) -> int:
        return len(self.y)

    @property
    def min_weight(self) -> float:
        return self.min_size - 1e-6


def draw_sample(population: Population, columns: Collection[str], min_support: float) -> Sample:
    units, min_size = population.units, max(smallest_size(population.rows, min_support), 2)
    is_boolean = bool(np.all((units == 0) | (units == population.scale.most_units)))
    wanted = min(SAMPLE_ROWS, _SAMPLE_VALUES // max(len(columns), 1))
    positions, weights = None, np.ones(population.rows)
    if population.rows > wanted:
        positions, weights = _evenly_spaced(population, columns, wanted, is_boolean)
        units = units[positions]
    y = (
        (units > 0).astype(float)
        if is_boolean
        else _standardised(units, round(min_size / weights[0]))
    )
    return Sample(positions, y, weights, is_boolean, min_size)


def pack(selected: NDArray[np.bool]) -> NDArray[np.uint64]:
    bitmap = np.zeros(-(-len(selected) // 64), np.uint64)
    bitmap.view(np.uint8)[: -(-len(selected) // 8)] = np.packbits(selected, bitorder="little")
    return bitmap


def unpack(bitmap: NDArray[np.uint64], rows: int) -> NDArray[np.bool]:
    return np.unpackbits(bitmap.view(np.uint8), axis=-1, count=rows, bitorder="little").view(bool)


def _evenly_spaced(
    population: Population, columns: Collection[str], wanted: int, is_boolean: bool
) -> tuple[Integers, Floats]:
    """The rarer value of a Boolean target gets up to half the sample. Log-odds allow for that."""
    high = int(np.count_nonzero(population.units)) if is_boolean else population.rows
    low = population.rows - high
    high_wanted = min(high, max(wanted // 2, wanted - low))
    sql = query("sample").format(
        columns=", ".join(map(identifier, sorted(columns))) or "NULL",
        target=population.target.sql,
        population=population.predicate,
    )
    settings = {
        "sign": population.scale.sign,
        "low_value": population.scale.origin if is_boolean else None,
        "high_step": high / high_wanted,
        "low_step": low / max(wanted - high_wanted, 1),
    }
    with population.table.scanning():
        drawn = population.table.database.execute(sql, settings).fetchnumpy()
    return np.asarray(drawn["position"]), np.asarray(drawn["step"])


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
