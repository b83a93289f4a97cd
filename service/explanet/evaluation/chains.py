"""The paper's Bayesian network: chains of causes that end in the target, hidden among decoys."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from explanet.model.errors import OptionError

# The paper says only "almost always". These are the constants of its authors' program.
SPONTANEOUS_CHANCE = 0.1
TRIGGERED_CHANCE = 0.7
EFFECT = 2.0


class Chains(NamedTuple):
    table: pd.DataFrame
    """Boolean columns `cause_<chain>_<step>` and `decoy_<chain>_<number>`, and the target `y`."""
    last_steps: list[str]
    """The columns that act on the target directly, one per chain."""
    decoys: list[str]
    """The columns that are independent of everything."""


def bayesian_chains(
    steps: int, decoys: int, chains: int, *, rows: int = 5_000, seed: int = 0
) -> Chains:
    """Draw from BN(steps, decoys, chains), in which each chain has that many steps and decoys.

    A step fires with chance 0.7 after the one before it, and otherwise with chance 0.1. So does
    a chain's hidden outcome. The target is normal with sd 1, is 2 higher where any outcome fired,
    and is shifted to a minimum of 1. A decoy is a shuffled copy of one of its chain's steps.

    >>> model = bayesian_chains(steps=2, decoys=1, chains=1)
    >>> list(model.table), model.last_steps
    (['cause_1_1', 'cause_1_2', 'decoy_1_1', 'y'], ['cause_1_2'])
    """
    if min(steps, chains, rows) < 1 or decoys < 0:
        raise OptionError(
            "A model needs at least 1 step, 0 decoys, 1 chain and 1 row, "
            f"not {steps}, {decoys}, {chains} and {rows}."
        )
    rng = np.random.default_rng(seed)
    # The extra step is the outcome.
    fired = np.zeros((steps + 1, chains, rows), bool)
    for step in range(steps + 1):
        is_triggered = fired[step - 1] if step else False
        chance = np.where(is_triggered, TRIGGERED_CHANCE, SPONTANEOUS_CHANCE)
        fired[step] = rng.random((chains, rows)) < chance
    causes = {
        f"cause_{chain + 1}_{step + 1}": fired[step, chain]
        for chain, step in np.ndindex(chains, steps)
    }
    shuffled = {
        f"decoy_{chain + 1}_{number + 1}": rng.permutation(fired[rng.integers(steps), chain])
        for chain, number in np.ndindex(chains, decoys)
    }
    y = EFFECT * fired[-1].any(axis=0) + rng.standard_normal(rows)
    table = pd.DataFrame({**causes, **shuffled, "y": y - y.min() + 1})
    return Chains(table, list(causes)[steps - 1 :: steps], list(shuffled))
