"""The options of the server."""

from pydantic import Field

from explanet.model.options import Options, Size, size_in_bytes


class ServeOptions(Options):
    host: str = Field(default="127.0.0.1", description="The address to listen on.")
    port: int = Field(default=8750, ge=0, le=65_535, description="The port; 0 picks a free one.")
    refreshes: int = Field(default=2, ge=1, le=64, description="How many may run at once.")
    sql_seconds: float = Field(default=30, gt=0, le=1e6, description="The time for a SQL query.")
    sql_memory: Size = Field(default="1GB", description="The memory for a SQL query.")
    sql_rows: int = Field(default=1_000_000, ge=1, description="The most rows in its answer.")
    question_seconds: float = Field(
        default=300, gt=0, le=1e6, description="The time for an intervention or a subspace query."
    )

    @property
    def sql_memory_bytes(self) -> int:
        return size_in_bytes(self.sql_memory)
