"""The options that say how to read a source."""

from pydantic import BaseModel, ConfigDict, Field

MAX_COLUMNS = 2_000


class ReadOptions(BaseModel):
    """How to read a source. An option that does not apply to the source is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    table: str | None = Field(
        default=None, description="The table or view to read from a database: name or schema.name."
    )
    query: str | None = Field(
        default=None, description="A SELECT to run on a database, in place of a table."
    )
    sheet: str | None = Field(default=None, description="The sheet to read from a workbook.")
    delimiter: str | None = Field(
        default=None, description="What separates the fields of a CSV file, such as ';' or 'tab'."
    )
    decimal: str | None = Field(
        default=None, description="The decimal mark of numbers written as text: '.' or ','."
    )
    thousands: str | None = Field(
        default=None, description="What groups the digits of numbers written as text, such as ','."
    )
    encoding: str | None = Field(
        default=None, description="The encoding of a text file that is not UTF-8, such as cp1252."
    )
    date_format: str | None = Field(
        default=None, description="How dates written as text are spelt, such as %d/%m/%Y."
    )
    skip_rows: int | None = Field(
        default=None, ge=0, description="The number of rows above the header."
    )
    header_rows: int | None = Field(
        default=None, ge=0, description="The number of rows that name the columns; 0 for no header."
    )
    skip_footer: int | None = Field(
        default=None,
        ge=0,
        description="The number of rows to leave out at the end, such as totals.",
    )
    null_values: tuple[str, ...] = Field(
        default=(), description="Text that means a missing value in every column, such as '?'."
    )


def flag(option: str) -> str:
    """An option as messages and the command line spell it.

    >>> flag("date_format")
    '--date-format'
    """
    return "--" + option.replace("_", "-")
