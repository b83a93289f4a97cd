"""One intervention, in SQL: remove the rows of T, and see what becomes of S."""

from dataclasses import dataclass, field

from explanet.covers.population import Population
from explanet.model.description import Description
from explanet.model.sql import literal, query


@dataclass(frozen=True)
class Intervention:
    """What removing the rows of `by` does to `subgroup`. What is undefined is None."""

    subgroup: str
    by: str
    size: int
    overlap: int
    """The subgroup's rows that are removed."""
    influence: float | None
    """The mean effect of those rows, measured like the network: from the run's origin."""
    explanation: float
    """The edge weight, which may be negative here."""
    z: float | None
    mean_before: float | None
    mean_after: float | None
    baseline_before: float
    baseline_after: float | None
    explained_away: float | None
    """From 0 to 1: how much of the gap between the subgroup and the other rows closes."""
    notes: list[str] = field(repr=False)
    is_rate: bool = field(repr=False)
    """Whether the target is Boolean, so that its means are rates."""
    sql: str = field(repr=False)
    """The query behind these figures. It reads a table named `source`."""


def run_intervention(
    population: Population, subgroup: Description, by: Description
) -> Intervention:
    sql = query("intervention").format(
        target=population.target.sql,
        origin=f"({literal(population.origin)})",
        sign=population.scale.sign,
        population=population.predicate,
        explained=subgroup.sql,
        explainer=by.sql,
        weight=query("weight").strip(),
        removals=query("removals").strip(),
    )
    with population.table.scanning():
        [figures] = population.table.database.sql(sql).to_arrow_table().to_pylist()
    is_rate = population.target.positive is not None
    return Intervention(
        str(subgroup), str(by), notes=population.notes, is_rate=is_rate, sql=sql, **figures
    )
