"""What the two searches return. Columns are indices into the array that they were given."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
"""One line per row of the table. All values are finite, and no column is constant."""


class Aspect(NamedTuple):
    row: int
    columns: tuple[int, ...]
    rank: int
    """1 + the number of rows that lie in sparser places."""
    ties: int
    """How many other rows share that rank."""
    z: float
    density: float
    """As a share of the rows' mean density."""


class Aspects(NamedTuple):
    found: list[Aspect]
    """Row after row in the order asked for, and each row's best first."""
    approximations: list[str]
    """A sentence on each beam or sample that was used. Empty if the answer is exact."""


class Contrast(NamedTuple):
    columns: tuple[int, ...]
    log_contrast: float
    log_like: float
    """The log-likelihood under the class that the row should resemble."""
    log_unlike: float


class Contrasts(NamedTuple):
    found: list[Contrast]
    """Best first."""
    approximations: list[str]
