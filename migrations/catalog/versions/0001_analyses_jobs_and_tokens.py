"""Analyses, their jobs, and tokens."""

from uuid import uuid4

from alembic import op
from sqlalchemy import JSON, Column, DateTime, Float, Integer, String

revision = "0001"
down_revision = None


def upgrade() -> None:
    workspace = op.create_table("workspace", Column("identity", String, primary_key=True))
    op.bulk_insert(workspace, [{"identity": uuid4().hex}])
    op.create_table(
        "analyses",
        Column("name", String, primary_key=True),
        Column("kind", String, nullable=False),
        Column("source", String, nullable=False),
        Column("options", JSON, nullable=False),
        Column("schedule", JSON, nullable=False),
        Column("publish", String),
        Column("run_id", Integer),
        Column("stamp", String),
        Column("published_run_id", Integer),
        Column("failures", Integer, nullable=False),
        Column("error", String),
        Column("refreshed_at", DateTime),
        Column("checked_at", DateTime),
        Column("next_check_at", DateTime),
    )
    op.create_table(
        "jobs",
        Column("job_id", Integer, primary_key=True),
        Column("analysis", String, nullable=False, index=True),
        Column("status", String, nullable=False, index=True),
        Column("trigger", String, nullable=False),
        Column("run_id", Integer),
        Column("started_at", DateTime, nullable=False),
        Column("finished_at", DateTime),
        Column("error", String),
        Column("step", String),
        Column("done", Float),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "tokens",
        Column("name", String, primary_key=True),
        Column("digest", String, nullable=False, unique=True),
        Column("scope", String, nullable=False),
        Column("created_at", DateTime, nullable=False),
        Column("expires_at", DateTime),
    )
