"""Random subgroups, both as the kernels take them and as plain Boolean matrices."""

from typing import NamedTuple

import numpy as np


class Subgroups(NamedTuple):
    conditions: np.ndarray
    members: np.ndarray
    covers: np.ndarray
    truth: np.ndarray

    def partition(self, rows):
        """The condition bitmaps of some of the rows."""
        return pack(self.truth[:, rows])


def pack(truth):
    padded = np.pad(truth, [(0, 0), (0, -truth.shape[1] % 64)])
    return np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little")).view(np.uint64)


def random_subgroups(count, rows, seed=0):
    """Subgroups of one to three conditions. The first holds every row, and the second none."""
    random = np.random.default_rng(seed)
    truth = random.random((20, rows)) < np.linspace(1, 0, 20)[:, None]
    members = random.integers(0, 20, (count, 3), dtype=np.int32)
    members[np.arange(3) > random.integers(0, 3, (count, 1))] = -1
    members[:2] = [[0, -1, -1], [19, -1, -1]][:count] or 0
    covers = (truth[members] | (members < 0)[:, :, None]).all(axis=1)
    return Subgroups(pack(truth), members, covers, truth)
