"""A target written as a few small digits, so that summing it comes down to counting rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_MOST_SYMBOLS = 256
# Reading out one symbol's counters takes about as long as counting this many rows.
_ROWS_PER_READOUT = 80


class Digits(NamedTuple):
    """Row r's value is the sum over places p of `worth[p, symbols[p, r]]`."""

    symbols: NDArray[np.uint8]
    worth: NDArray[np.int64]


def cheapest_digits(units: NDArray[np.int64], cover_size: float) -> Digits:
    """The spelling of `units` that is quickest to sum over covers of about `cover_size` rows.

    Each place costs a pass over the cover, and each symbol a readout. A target with few values
    needs one place, with a symbol per value. Any other is written in a power-of-two base.

    >>> symbols, worth = cheapest_digits(np.array([70, 0, 70, 999]), cover_size=1000)
    >>> symbols.tolist(), worth.tolist()
    ([[1, 0, 1, 2]], [[0, 70, 999]])
    """

    def cost(places: int, symbols: int) -> float:
        return places * (cover_size + symbols * _ROWS_PER_READOUT)

    ordered = np.sort(units)
    values = ordered[np.diff(ordered, prepend=-1) > 0]
    # Whole numbers in fixed point are many steps apart, and need digits only for the multiple.
    least = values[0]
    step = max(int(np.gcd.reduce(values - least)), 1)
    length = max((int(values[-1] - least) // step).bit_length(), 1)
    places_by_width = {width: -(-length // width) for width in range(1, 9)}
    width, places = min(places_by_width.items(), key=lambda way: cost(way[1], 2 ** way[0]))

    if len(values) <= _MOST_SYMBOLS and cost(1, len(values)) <= cost(places, 2**width):
        return Digits(np.searchsorted(values, units).astype(np.uint8)[None], values[None])

    shifts = width * np.arange(places)[:, None]
    symbols = ((units - least) // step >> shifts).astype(np.uint8) & np.uint8(2**width - 1)
    worth = step * np.arange(2**width) << shifts
    worth[0] += least
    return Digits(symbols, worth)
