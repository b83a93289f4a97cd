"""What an analysis computes, from which source, and how often."""

import json
import re
from collections.abc import Mapping
from hashlib import sha256
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from explanet.model.errors import OptionError
from explanet.model.options import ExplainOptions
from explanet.model.records import Kind, is_name
from explanet.model.row_options import AspectOptions
from explanet.model.schedule import Schedule

# An analysis is a database in DuckDB, and a schema where it is published.
_TAKEN_IN_SQL = re.compile(r"memory|system|temp|main|public|information_schema|pg_.*")


class Definition(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)

    name: str
    kind: Kind
    source: str
    options: dict[str, Any]
    """Those that the user gave, so that better defaults reach old analyses."""
    schedule: Schedule
    publish: str | None

    @classmethod
    def of(
        cls, name: str, source: str, aspects: bool, publish: str | None, given: Mapping[str, Any]
    ) -> Self:
        """Check what a user gives: the options of the analysis, and those of its `Schedule`."""
        check_name(name)
        timing = {option: given.get(option) for option in Schedule.model_fields}
        if timing["cron"] and not timing["time_zone"]:
            from tzlocal import get_localzone_name

            timing["time_zone"] = get_localzone_name() or "UTC"
        rest = {option: value for option, value in given.items() if option not in timing}
        options = (AspectOptions if aspects else ExplainOptions).of(rest)
        if isinstance(options, AspectOptions) and options.names_a_row:
            raise OptionError("A scheduled analysis answers for every row, so it names none.")
        return cls(
            name=name,
            kind="outlying_aspects" if aspects else "explain",
            source=source,
            options=options.model_dump(mode="json", exclude_unset=True),
            schedule=Schedule.of(timing),
            publish=publish,
        )

    @property
    def settings(self) -> ExplainOptions | AspectOptions:
        return (ExplainOptions if self.kind == "explain" else AspectOptions).of(self.options)

    @property
    def digest(self) -> str:
        """Changes with whatever decides the result, besides the rows."""
        decisive = json.dumps([self.kind, self.source, self.options], sort_keys=True)
        return sha256(decisive.encode()).hexdigest()[:32]


def check_name(name: str) -> None:
    if not is_name(name):
        raise OptionError(
            f"{name!r:.60} cannot be a name. Start with a letter, and use up to 40 lower-case "
            "letters, digits, _ and -."
        )
    if _TAKEN_IN_SQL.fullmatch(name):
        raise OptionError(f'The name "{name}" has a meaning in SQL already. Choose another.')
