import numpy as np
import pytest

from explanet.kernels.bitmaps import conjunctions, cover_hashes, cover_sizes, cover_sums
from tests.kernels.cases import pack, random_subgroups


@pytest.mark.parametrize(
    ("count", "rows"), [(0, 10), (5, 0), (5, 1), (30, 63), (30, 64), (30, 65), (300, 70_001)]
)
def test_covers_sizes_and_sums_match_boolean_arrays(count, rows):
    conditions, members, covers, _ = random_subgroups(count, rows)
    values = np.random.default_rng(1).integers(-(2**45), 2**45, rows)

    assert np.array_equal(conjunctions(conditions, members), pack(covers))
    assert np.array_equal(cover_sizes(conditions, members), covers.sum(axis=1))
    assert cover_sums(conditions, members, values).tolist() == [values[c].sum() for c in covers]


def test_hashes_are_equal_only_for_equal_covers():
    subgroups = random_subgroups(500, 300)
    hashes = sum(
        cover_hashes(subgroups.partition(slice(start, start + 100)), subgroups.members, salt)
        for salt, start in enumerate([0, 100, 200])
    )

    _, labels = np.unique(subgroups.covers, axis=0, return_inverse=True)
    assert np.array_equal(hashes[:, None] == hashes, labels[:, None] == labels)


def test_a_row_hashes_differently_in_every_position_and_partition():
    lone_rows = pack(np.eye(256, dtype=bool))
    members = np.arange(256, dtype=np.int32)[:, None]
    nothing = np.zeros_like(lone_rows)

    hashes = [
        cover_hashes(lone_rows, members, holder) + cover_hashes(nothing, members, 1 - holder)
        for holder in (0, 1)
    ]
    assert len(np.unique(hashes)) == 512
