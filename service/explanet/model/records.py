"""What a workspace says about its analyses, alike in Python and over HTTP."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from explanet.model.errors import RefreshError

if TYPE_CHECKING:
    import pandas as pd

Kind = Literal["explain", "outlying_aspects"]
Scope = Literal["read", "write"]
Trigger = Literal["manual", "schedule", "http"]
JobStatus = Literal["queued", "running", "refreshed", "unchanged", "failed"]

NAME_PATTERN = r"^[a-z][a-z0-9_-]{0,39}$"
UNFINISHED: tuple[JobStatus, ...] = ("queued", "running")


def is_name(name: object) -> bool:
    return isinstance(name, str) and re.fullmatch(NAME_PATTERN, name) is not None


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)

    @classmethod
    def frame(cls, records: Sequence[Self]) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(map(dict, records), columns=list(cls.model_fields))
        return frame.astype({name: "Int64" for name in frame if str(name).endswith("_id")})


class Job(Record):
    """One attempt to bring an analysis up to date."""

    job_id: int
    analysis: str
    status: JobStatus
    trigger: Trigger
    run_id: int | None = Field(description="The run that was the latest once the job had ended.")
    started_at: datetime
    finished_at: datetime | None
    error: str | None = Field(description="Why it failed.")
    step: str | None = Field(description="What it is doing.")
    done: float | None = Field(description="The share of that step that is done, if known.")

    def check(self) -> "Job":
        """The job, or else its failure as an error."""
        if self.status == "failed":
            raise RefreshError(f'Refreshing "{self.analysis}" failed. {self.error}')
        return self


class Analysis(Record):
    """A named analysis, and how fresh its result is."""

    name: str
    kind: Kind
    source: str
    target: str | None
    options: dict[str, Any]
    schedule: str | None
    publish: str | None
    status: Literal["new", "running", "ok", "failed"]
    error: str | None = Field(description="Why the last refresh failed, if it did.")
    run_id: int | None = Field(description="The latest run; null before the first.")
    job_id: int | None = Field(description="The latest job.")
    refreshed_at: datetime | None = Field(description="When the result was computed.")
    checked_at: datetime | None = Field(description="When it was last found to be up to date.")
    next_check_at: datetime | None


class Token(Record):
    """What is known of a token. Its secret is not kept."""

    name: str
    scope: Scope
    created_at: datetime
    expires_at: datetime | None
