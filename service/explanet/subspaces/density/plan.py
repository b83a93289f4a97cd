"""How much of a job can be done exactly.

Costs are seconds of one core with AVX2. They are estimated from the job's shape and never read
from a clock, so a job has the same answer on every machine.
"""

from collections.abc import Iterator
from math import comb
from typing import NamedTuple

from explanet.model.errors import LimitError, counted

MINUTE, HOUR = 120.0, 7200.0
"""On two cores."""

PRODUCT_COST = 0.08e-9
EXPONENTIAL_COST = 1.8e-9
DENSITY_COST = 40e-9
"""To take a finished density's log, and sort it among the others."""
STANDING_COST = 80e-9
SUBSPACE_COST = 3e-6

SAMPLED_PEERS = 2_000
SAMPLED_NEIGHBOURS = (200_000, 100_000, 50_000, 20_000, 10_000, 5_000, SAMPLED_PEERS)
BLOCK_ROWS = 10_000
BEAM_WIDTHS = (100, 50, 20, 10, 5, 2, 1)
GOOD_BEAM_WIDTH = 10
MOST_BEAM_CELLS = 8_000_000
BATCH_CELLS = 6_000_000


class Plan(NamedTuple):
    rows: int
    columns: int
    asked: int
    max_dim: int
    peers: int
    """A row's density is compared with that of this many rows."""
    neighbours: int
    """A density sums over this many rows."""
    depth: int
    """Every subspace of up to this many columns is tried."""
    width: int = 0
    """Past `depth`, each row's best this many subspaces of a size are extended."""
    blocks: int = 1
    """With a sample, many rows are taken in this many blocks of at most `asked`."""

    @classmethod
    def exhaustive(cls, rows: int, columns: int, asked: int, max_dim: int) -> "Plan":
        return cls(rows, columns, asked, max_dim, peers=rows, neighbours=rows, depth=max_dim)

    @property
    def measured(self) -> int:
        """At most how many rows' densities are needed."""
        return min(self.rows, self.peers + self.asked)

    @property
    def batch(self) -> int:
        """How many subspaces to hold the densities of at a time."""
        per_subspace = max(self.measured, self.asked * self.max_dim // 4, 16 * self.max_dim)
        return max(1, BATCH_CELLS // per_subspace)

    def subspaces(self, size: int) -> int:
        """At most how many subspaces of this size are tried."""
        # The cap is far past any budget, and keeps the costs within the range of floats.
        every = min(comb(self.columns, size), 10**18)
        return every if size <= self.depth else min(every, self.asked * self.width * self.columns)

    @property
    def all_subspaces(self) -> int:
        return sum(map(self.subspaces, range(1, self.max_dim + 1)))

    @property
    def cost(self) -> float:
        # A subspace takes one product, and its share of those that build its head.
        products = sum(
            self.subspaces(size) * (1 + 1.5 * size * size / self.columns)
            for size in range(1, self.max_dim + 1)
        )
        count = self.all_subspaces
        exponentials = -(-count // self.batch) * min(self.columns, self.batch + self.max_dim)
        per_pair = products * PRODUCT_COST + exponentials * EXPONENTIAL_COST
        per_subspace = self.measured * DENSITY_COST + self.asked * STANDING_COST + SUBSPACE_COST
        return self.blocks * (self.measured * self.neighbours * per_pair + count * per_subspace)

    def approximations(self) -> list[str]:
        notes = []
        if self.peers < self.rows:
            notes.append(
                f"Ranks and Z-scores are estimated from a sample of {self.peers:,} of the "
                f"{self.rows:,} rows."
            )
        if self.neighbours < self.rows:
            notes.append(f"Densities are estimated from a sample of {self.neighbours:,} rows.")
        if self.depth < self.max_dim:
            notes.append(
                f"Subspaces of more than {counted(self.depth, 'column')} were searched with a "
                f"beam that extends a row's best {self.width} of each size, so a better one "
                "may exist."
            )
        return notes


def affordable(exhaustive: Plan, exact: bool, searches: int = 1) -> Plan:
    """The plan that gives up least and still fits the budget, which `searches` share."""
    if exhaustive.cost * searches <= (HOUR if exact else MINUTE):
        return exhaustive
    job = (
        f"Searching {counted(exhaustive.columns, 'column')} and {exhaustive.rows:,} rows "
        f"for the aspects of {counted(exhaustive.asked, 'row')}"
        + (f", as one of {searches:,} searches," if searches > 1 else "")
    )
    if exact:
        raise LimitError(
            f"{job} would take over an hour to do exactly. "
            "Use fewer rows or columns, lower max_dim, or allow an approximate answer."
        )
    for plan in _compromises(exhaustive):
        if plan.cost * searches <= MINUTE:
            return plan
    raise LimitError(
        f"{job} would take too long, even approximately. "
        "Ask about fewer rows, use fewer columns, or lower max_dim."
    )


def _compromises(exhaustive: Plan) -> Iterator[Plan]:
    """Approximate plans, from the most faithful to the least."""
    samples = []
    if exhaustive.rows > SAMPLED_PEERS:
        blocks = -(-exhaustive.asked // BLOCK_ROWS)
        in_blocks = exhaustive._replace(asked=-(-exhaustive.asked // blocks), blocks=blocks)
        sizes = dict.fromkeys(min(size, exhaustive.rows) for size in SAMPLED_NEIGHBOURS)
        samples = [in_blocks._replace(peers=SAMPLED_PEERS, neighbours=size) for size in sizes]
    # Few peers only blur the scores, whereas a beam can miss the answer.
    yield from samples[:1]
    for plan in [exhaustive, *samples]:
        yield plan
        for beam in _beams(plan):
            if beam.depth >= 2 and beam.width >= GOOD_BEAM_WIDTH:
                yield beam
    yield from _beams(samples[-1] if samples else exhaustive)


def _beams(plan: Plan) -> Iterator[Plan]:
    """Deep before wide: an outlier of three columns need not stand out in any two of them."""
    # No budget covers every subspace of up to 30 columns.
    for depth in reversed(range(1, min(plan.max_dim, 30))):
        for width in BEAM_WIDTHS:
            if plan.asked * width * plan.columns * plan.max_dim <= MOST_BEAM_CELLS:
                yield plan._replace(depth=depth, width=width)
