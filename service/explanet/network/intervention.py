"""One intervention, in SQL: remove the rows of T, and see what becomes of S."""

from dataclasses import dataclass

from explanet.covers.population import Population
from explanet.model.description import Description
from explanet.model.sql import literal, query
from explanet.model.wording import number, percent, printable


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
    deviates: bool
    """Whether `gap_before` is at least two standard errors. If not, there is nothing to explain."""
    gap_before: float | None
    """The subgroup's mean minus that of the other rows."""
    gap_after: float | None
    """That gap with `by` held fixed: among rows that agree on it, or on every driver."""
    explained_away: float | None
    """From 0 to 1: how much of the gap closes. None unless the subgroup deviates."""
    notes: list[str]
    is_rate: bool
    """Whether the target is Boolean, so that its means are rates."""
    sql: str
    """The query behind these figures. It reads a table named `source`."""

    def __repr__(self) -> str:
        def mean(value: float | None) -> str:
            return percent(value) if self.is_rate else number(value, abs(self.gap_before or 0) / 50)

        lines = [
            f"{self.subgroup}: {mean(self.mean_before)} against {mean(self.baseline_before)}",
            f"without {self.by}: {mean(self.mean_after)} against {mean(self.baseline_after)}",
            f"explained away: {percent(self.explained_away)}",
        ]
        return "\n".join(map(printable, lines))


def run_intervention(
    population: Population, subgroup: Description, *by: Description
) -> Intervention:
    """Rows that meet any of `by` are removed. Gaps are compared where rows agree on each."""
    holds = [f"({each.sql}) IS TRUE" for each in by] or ["FALSE"]
    sql = query("intervention").format(
        target=population.target.sql,
        origin=f"({literal(population.origin)})",
        sign=population.scale.sign,
        population=population.predicate,
        explained=subgroup.sql,
        explainer=" OR ".join(f"({each.sql})" for each in by) or "FALSE",
        stratum=f"[{', '.join(holds)}]",
        weight=query("weight").strip(),
        removals=query("removals").strip(),
    )
    with population.table.scanning():
        [figures] = population.table.database.sql(sql).to_arrow_table().to_pylist()
    is_rate = population.target.positive is not None
    removed = " or ".join(map(str, by))
    return Intervention(
        str(subgroup), removed, notes=population.notes, is_rate=is_rate, sql=sql, **figures
    )
