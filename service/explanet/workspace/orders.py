"""What passes between a refresh and its child process: one order down, lines of news back."""

from pathlib import Path

from pydantic import BaseModel

from explanet.workspace.definition import Definition


class Order(BaseModel):
    root: Path
    definition: Definition
    owner: str
    force: bool
    stamp: str | None
    """The source's state when it held the rows of the latest run, if that is known."""
    published_run_id: int | None


class News(BaseModel):
    """Each line sets only the fields that it has news of."""

    step: str = "Starting"
    done: float | None = None
    stamp: str | None = None
    published_run_id: int | None = None
    error: str | None = None
    is_complete: bool = False
