"""Which of a database's tables the user means."""

from typing import NamedTuple

from explanet.model.errors import SourceError, did_you_mean, listing
from explanet.model.reading import ReadOptions


class Listed(NamedTuple):
    """A table or view."""

    schema: str
    name: str
    is_visible: bool
    """Whether its name alone finds it."""

    @property
    def qualified(self) -> str:
        return f"{self.schema}.{self.name}"

    @property
    def label(self) -> str:
        return self.name if self.is_visible else self.qualified


def check_choice(options: ReadOptions) -> None:
    if options.table is not None and options.query is not None:
        raise SourceError("Pass --table or --query, not both.")


def choose_table(tables: list[Listed], wanted: str | None, name: str) -> Listed:
    """The table of that name, in any case unless two differ only in case; or the only table."""
    labels = [table.label for table in tables]
    if not tables:
        raise SourceError(f"{name} holds no table.")
    if wanted is not None:
        tables = (
            [table for table in tables if wanted == table.label]
            or [table for table in tables if wanted == table.qualified]
            or [t for t in tables if wanted.lower() in (t.label.lower(), t.qualified.lower())]
        )
        if not tables:
            raise SourceError(f'{name} has no --table "{wanted}". {did_you_mean(wanted, labels)}')
    if len(tables) > 1:
        choices = listing(table.label for table in tables)
        raise SourceError(f"{name} holds {choices}. Pick one with --table, or use --query.")
    return tables[0]
