"""When an analysis is checked for changes."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, model_validator

from explanet.model.options import Options

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400}
_CRON_NAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_FIRST_RETRY, _LONGEST_RETRY = timedelta(seconds=30), timedelta(hours=1)


def duration(text: str) -> timedelta:
    """A whole number of seconds, minutes, hours or days.

    >>> duration("90m")
    datetime.timedelta(seconds=5400)
    """
    match = re.fullmatch(r"([1-9][0-9]{0,4})([smhd])", text)
    if not match:
        raise ValueError("write a time such as 30s, 5m, 6h or 1d")
    return timedelta(seconds=int(match[1]) * _UNIT_SECONDS[match[2]])


def _checked_duration(text: str) -> str:
    duration(text)
    return text


def _checked_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, OSError, ValueError):
        raise ValueError("name a time zone such as Europe/Berlin") from None


Duration = Annotated[str, AfterValidator(_checked_duration)]


class Schedule(Options):
    """How an analysis is kept fresh. With neither `every` nor `cron`, only `refresh` does so."""

    every: Duration | None = Field(
        default=None, description="Check the source at this interval, such as 30s, 5m or 6h."
    )
    cron: str | None = Field(
        default=None, max_length=200, description="Check at these times, such as '0 6 * * 1-5'."
    )
    time_zone: Annotated[str, AfterValidator(_checked_zone)] | None = Field(
        default=None, description="The time zone of --cron, if not this machine's."
    )
    timeout: Duration = Field(default="6h", description="Stop a refresh that takes longer.")
    keep: int = Field(default=3, ge=2, le=1_000, description="How many result files to keep.")

    @model_validator(mode="after")
    def _one_rhythm(self) -> Self:
        if self.every and self.cron:
            raise ValueError("Give --every or --cron, not both.")
        if self.time_zone and not self.cron:
            raise ValueError("--time-zone applies to --cron alone.")
        if self.cron is not None:
            self._next_cron_time(self.cron, datetime.now(UTC))
        return self

    @property
    def rhythm(self) -> str | None:
        if self.cron:
            return f"{self.cron} ({self.time_zone})"
        return self.every and f"every {self.every}"

    def next_check(self, now: datetime, failures: int = 0) -> datetime | None:
        """After a failure it is a retry, whose wait doubles each time up to an hour.

        >>> noon, daily = datetime(2026, 1, 5, 12, tzinfo=UTC), Schedule(every="1d")
        >>> [str(daily.next_check(noon, failures) - noon) for failures in (0, 1, 2, 20)]
        ['1 day, 0:00:00', '0:00:30', '0:01:00', '1:00:00']
        """
        if self.cron:
            regular = self._next_cron_time(self.cron, now)
        elif self.every:
            regular = now + duration(self.every)
        else:
            return None
        if not failures:
            return regular
        first = min(_FIRST_RETRY, duration(self.every)) if self.every else _FIRST_RETRY
        return now + min(first * (1 << min(failures - 1, 20)), _LONGEST_RETRY)

    def _next_cron_time(self, cron: str, now: datetime) -> datetime:
        from cronsim import CronSim, CronSimError

        local = now.astimezone(ZoneInfo(self.time_zone or "UTC"))
        try:
            times = CronSim(_CRON_NAMES.get(cron, cron), local)
            # In the hour that the clocks repeat, a local time may already be past.
            return next(utc for each in times if (utc := each.astimezone(UTC)) > now)
        except (CronSimError, StopIteration) as error:
            cause = str(error) or "It never comes"
            raise ValueError(f'Cannot use the cron expression "{cron}". {cause}.') from None
