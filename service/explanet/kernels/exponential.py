"""An exponential that loops can vectorise. Numba's own is a library call per value."""

from math import factorial, log

import numpy as np

from explanet.kernels.runtime import inline

FLUSH = 708.0
"""Past this, exp(-x) nears the subnormal numbers, on which processors crawl."""

LOG2_E = 1 / log(2)
# ln 2 in two parts. The first ends in zero bits, so its whole multiples are exact.
LN2_HIGH, LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10
# Adding this rounds to a whole number, and leaves it in the low bits with the exponent's bias.
ROUNDER = 1.5 * 2.0**52 + 1023
C = tuple(1 / factorial(power) for power in range(13))


@inline
def exp_negative(x: float) -> float:
    """exp(-x) for x >= 0, to a relative 1e-15. It is 0 from x = 708 up, infinity included.

    >>> round(exp_negative(1.0), 14), exp_negative(0.0), exp_negative(800.0)
    (0.36787944117144, 1.0, 0.0)
    """
    # exp(-x) = 2^k exp(r), with k whole and |r| <= ln(2) / 2.
    rounded = ROUNDER - x * LOG2_E
    k = rounded - ROUNDER
    r = -(x + k * LN2_HIGH) - k * LN2_LOW
    power_of_two = np.int64(np.float64(rounded).view(np.int64) << 52).view(np.float64)
    # Taylor's series in groups that do not wait for each other (Estrin's scheme).
    r2 = r * r
    r4 = r2 * r2
    low = (C[0] + C[1] * r) + (C[2] + C[3] * r) * r2
    middle = (C[4] + C[5] * r) + (C[6] + C[7] * r) * r2
    high = (C[8] + C[9] * r) + (C[10] + C[11] * r) * r2 + C[12] * r4
    return float((low + (middle + high * r4) * r4) * power_of_two) if x < FLUSH else 0.0
