"""Binary searches in many sorted lines."""

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.densities import Floats
from explanet.kernels.runtime import kernel


@kernel
def count_around(
    ordered: Floats, levels: Floats, margin: float
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Line by line, how many values are under each level - margin, and at most level + margin."""
    below, up_to = np.empty(levels.shape, np.int32), np.empty(levels.shape, np.int32)
    for line in range(len(levels)):
        for at in range(levels.shape[1]):
            low, high = levels[line, at] - margin, levels[line, at] + margin
            # The steps do not depend on the data, so there is no branch to mispredict.
            left, right, span = 0, 0, ordered.shape[1]
            while span > 1:
                half = span // 2
                left += half * (ordered[line, left + half] < low)
                right += half * (ordered[line, right + half] <= high)
                span -= half
            below[line, at] = left + (ordered[line, left] < low)
            up_to[line, at] = right + (ordered[line, right] <= high)
    return below, up_to
