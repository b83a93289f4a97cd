"""Covers: DuckDB evaluates each distinct condition once, and its answers arrive as bitmaps."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from explanet.covers.population import Population
from explanet.kernels.bitmaps import cover_hashes, cover_sizes, cover_sums
from explanet.model.description import Description
from explanet.model.metric import Floats, Integers
from explanet.model.progress import report

Bitmaps = NDArray[np.uint64]


class Covers(NamedTuple):
    """Some subgroups on one partition. A cover is the AND of its members' bitmaps."""

    conditions: Bitmaps
    members: NDArray[np.int32]
    units: Integers
    values: Floats


def covers_by_partition(
    population: Population, descriptions: Sequence[Description], step: str
) -> Iterator[Covers]:
    tests, members = distinct_tests(descriptions)
    done = 0
    for target, *answers in population.partitions([population.target.sql, *tests]):
        report(step, done / population.rows)
        values = target.to_numpy()
        yield Covers(
            as_bitmaps(answers, len(values)), members, population.scale.units(values), values
        )
        done += len(values)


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
    sizes, totals = np.zeros((2, len(descriptions)), np.int64)
    for covers in covers_by_partition(population, descriptions, "Measuring subgroups"):
        sizes += cover_sizes(covers.conditions, covers.members)
        totals += cover_sums(covers.conditions, covers.members, covers.units)
    return sizes, totals


def cover_digests(population: Population, descriptions: Sequence[Description]) -> list[int]:
    """A hash of each cover: equal exactly when two descriptions select the same rows."""
    digests = np.zeros(len(descriptions), np.uint64)
    if descriptions:
        partitions = covers_by_partition(population, descriptions, "Comparing covers")
        for number, covers in enumerate(partitions):
            digests += cover_hashes(covers.conditions, covers.members, number)
    return list(digests.tolist())
