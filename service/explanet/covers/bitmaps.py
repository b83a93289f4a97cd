"""Covers: DuckDB evaluates each distinct condition once, and its answers arrive as bitmaps."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from explanet.covers.population import Population
from explanet.covers.selection import Addable, Columns
from explanet.kernels.bitmaps import cover_hashes, cover_sizes, cover_sums
from explanet.model.description import Description
from explanet.model.metric import Floats, Integers, Scale

Bitmaps = NDArray[np.uint64]


class Covers(NamedTuple):
    """Some subgroups on one partition. A cover is the AND of its members' bitmaps."""

    conditions: Bitmaps
    members: NDArray[np.int32]
    units: Integers
    values: Floats


@dataclass(frozen=True)
class CoverReader:
    """The expressions that give some subgroups' covers, and the way from their answers to those."""

    expressions: list[str]
    members: NDArray[np.int32]
    scale: Scale

    @classmethod
    def of(cls, population: Population, descriptions: Sequence[Description]) -> Self:
        tests, members = distinct_tests(descriptions)
        return cls([population.target.sql, *tests], members, population.scale)

    def covers(self, columns: Columns) -> Covers:
        values = columns[0].to_numpy()
        bitmaps = as_bitmaps(columns[1:], len(values))
        return Covers(bitmaps, self.members, self.scale.units(values), values)


def total_over_covers(
    population: Population,
    descriptions: Sequence[Description],
    measure: Callable[[Covers], Addable],
    step: str,
) -> Addable:
    reader = CoverReader.of(population, descriptions)
    return population.total(
        reader.expressions, lambda columns: measure(reader.covers(columns)), step, are_tests=True
    )


def distinct_tests(descriptions: Sequence[Description]) -> tuple[list[str], NDArray[np.int32]]:
    """The SQL of each distinct condition, and each description's indices into it (or -1)."""
    tests = [[term.sql for term in each.terms] or ["TRUE"] for each in descriptions]
    members = np.full((len(tests), max(map(len, tests), default=1)), -1, np.int32)
    indices: dict[str, int] = {}
    for row, own in zip(members, tests, strict=True):
        row[: len(own)] = [indices.setdefault(test, len(indices)) for test in own]
    return [f"({test})" for test in indices], members


def as_bitmaps(answers: Sequence[pa.Array], rows: int) -> Bitmaps:
    """Arrow's Booleans are bitmaps already. A NULL answer is outside the cover."""
    bitmaps = np.zeros((len(answers), -(-rows // 64)), np.uint64)
    length = -(-rows // 8)
    for bitmap, answer in zip(bitmaps.view(np.uint8), answers, strict=True):
        valid, true = (pa.concat_arrays([answer]) if answer.offset else answer).buffers()
        bitmap[:length] = np.frombuffer(true, np.uint8, length)
        if answer.null_count:
            bitmap[:length] &= np.frombuffer(valid, np.uint8, length)
    if rows % 64:
        bitmaps[:, -1] &= np.uint64((1 << rows % 64) - 1)
    return bitmaps


def cover_totals(
    population: Population, descriptions: Sequence[Description]
) -> tuple[Integers, Integers]:
    """Each subgroup's size and its sum of units."""
    sizes, totals = total_over_covers(population, descriptions, sizes_and_totals, "Measuring")
    return sizes, totals


def sizes_and_totals(covers: Covers) -> Integers:
    conditions, members, units, _ = covers
    return np.array([cover_sizes(conditions, members), cover_sums(conditions, members, units)])


def cover_digests(population: Population, descriptions: Sequence[Description]) -> list[int]:
    """A hash of each cover: equal exactly when two descriptions select the same rows."""
    if not descriptions:
        return []
    return list(total_over_covers(population, descriptions, _hashes, "Comparing covers").tolist())


def _hashes(covers: Covers) -> NDArray[np.uint64]:
    return cover_hashes(covers.conditions, covers.members, salt=secrets.randbits(64))
