"""The catalog's tables. A change here needs a revision in `migrations/catalog`."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    Column,
    DateTime,
    Dialect,
    Float,
    Integer,
    MetaData,
    String,
    Table,
    TypeDecorator,
)


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite would drop the zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = MetaData()

# One row, which tells this workspace from others that publish to the same database.
workspace = Table("workspace", metadata, Column("identity", String, primary_key=True))

analyses = Table(
    "analyses",
    metadata,
    Column("name", String, primary_key=True),
    Column("kind", String, nullable=False),
    Column("source", String, nullable=False),
    Column("options", JSON, nullable=False),
    Column("schedule", JSON, nullable=False),
    Column("publish", String),
    Column("run_id", Integer),
    # The source's state when it was last found to hold the rows of that run.
    Column("stamp", String),
    Column("published_run_id", Integer),
    Column("failures", Integer, nullable=False, default=0),
    Column("error", String),
    Column("refreshed_at", Moment),
    Column("checked_at", Moment),
    Column("next_check_at", Moment),
)

jobs = Table(
    "jobs",
    metadata,
    Column("job_id", Integer, primary_key=True),
    Column("analysis", String, nullable=False, index=True),
    Column("status", String, nullable=False, index=True),
    Column("trigger", String, nullable=False),
    Column("run_id", Integer),
    Column("started_at", Moment, nullable=False),
    Column("finished_at", Moment),
    Column("error", String),
    Column("step", String),
    Column("done", Float),
    sqlite_autoincrement=True,
)

tokens = Table(
    "tokens",
    metadata,
    Column("name", String, primary_key=True),
    Column("digest", String, nullable=False, unique=True),
    Column("scope", String, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("expires_at", Moment),
)
