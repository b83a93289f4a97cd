"""Operations on one 64-bit word, for use inside kernels."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from explanet.kernels.runtime import inline, kernel

GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
"""The stride of SplitMix64: its multiples, once scrambled, pass for independent random words."""


def _popcount(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), emit


popcount: Callable[[np.uint64], int] = intrinsic(_popcount)


@inline
def lowest_bit(word: np.uint64) -> int:
    """Position of the lowest set bit. The compiler turns this into one instruction."""
    return popcount(~word & (word - np.uint64(1)))


@inline
def scramble(word: np.uint64) -> np.uint64:
    """SplitMix64's finaliser: a bijection in which every input bit sways every output bit."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@kernel
def scramble_each(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    scrambled = np.empty_like(words)
    for at in range(len(words)):
        scrambled[at] = scramble(words[at])
    return scrambled
