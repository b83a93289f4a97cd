"""What operators watch: logs as JSON lines, and Prometheus metrics."""

import json
import logging
from collections.abc import Sequence
from datetime import UTC, datetime

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from explanet.model.records import Analysis, Job


def log(event: str, level: int = logging.INFO, **facts: object) -> None:
    logging.getLogger("explanet").log(level, event, extra={"facts": facts})


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            **getattr(record, "facts", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("explanet").setLevel(logging.INFO)
    # It warns of each tick that a slow one displaces, which does no harm.
    logging.getLogger("apscheduler.scheduler").setLevel(logging.ERROR)


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self._requests = Histogram(
            "explanet_request_seconds",
            "The time taken to answer.",
            ["route", "status"],
            registry=self._registry,
        )
        self._refreshes = Counter(
            "explanet_refreshes", "Refreshes by outcome.", ["status"], registry=self._registry
        )
        self._refresh_seconds = Histogram(
            "explanet_refresh_seconds",
            "The time taken to refresh.",
            buckets=(1, 3, 10, 30, 100, 300, 1_000, 3_000),
            registry=self._registry,
        )

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).observe(seconds)

    def count_refresh(self, job: Job, seconds: float) -> None:
        self._refreshes.labels(job.status).inc()
        self._refresh_seconds.observe(seconds)

    def text(self, analyses: Sequence[Analysis], with_names: bool) -> bytes:
        """Names of analyses are shown only to those who have a token."""
        now = CollectorRegistry()
        failing = Gauge("explanet_failing", "Analyses whose last refresh failed.", registry=now)
        failing.set(sum(each.error is not None for each in analyses))
        if with_names:
            checked = Gauge(
                "explanet_checked_timestamp_seconds",
                "When the result was last found to be up to date.",
                ["analysis"],
                registry=now,
            )
            for each in analyses:
                checked.labels(each.name).set(each.checked_at.timestamp() if each.checked_at else 0)
        return generate_latest(self._registry) + generate_latest(now)
