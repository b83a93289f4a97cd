"""The options of every verb, declared once. Flags, docs and stored definitions derive from here."""

from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ByteSize,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from explanet.model.errors import LimitError, OptionError, did_you_mean
from explanet.model.reading import ReadOptions

MAX_DEPTH = 6
MAX_BINS = 100
MAX_CANDIDATES = 20_000
MAX_DRIVERS = 15
MAX_TOP = 1_000_000
PAPER_CANDIDATES = 5_000

Teleport = Literal["nracc", "uniform", "size", "effect"]
Method = Literal["drivers", "pagerank", "seeds", "wracc", "nracc", "gap", "greedy-wracc"]
Role = Literal["numeric", "ordered", "categorical", "datetime", "skipped"]

Texts = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)
]
"""Several strings, where one alone need not be wrapped in a list."""


Size = Annotated[str, AfterValidator(lambda text: size_in_bytes(text) and text)]
"""An amount of memory, such as `4GB`."""


def size_in_bytes(text: str) -> int:
    try:
        size = int(TypeAdapter(ByteSize).validate_python(text))
    except ValidationError:
        size = 0
    if size < 1_000_000:
        raise ValueError("write a size such as 500MB or 4GB")
    return size


class Options(BaseModel):
    """A set of options that checks what it is given."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Validate a caller's keywords. `None` stands for the default."""
        values = {name: plain(value) for name, value in given.items() if value is not None}
        try:
            return cls.model_validate(values)
        except ValidationError as invalid:
            problem = invalid.errors()[0]
        name = str(problem["loc"][0]) if problem["loc"] else ""
        if problem["type"] == "extra_forbidden":
            raise OptionError(
                f'There is no option "{name}". {did_you_mean(name, cls.model_fields)}'
            )
        if problem["type"] == "missing":
            raise OptionError(f'The option "{name}" is required.')
        message = problem["msg"].removeprefix("Value error, ")
        if not name:
            raise OptionError(message)
        is_limit = name in _LIMITED and problem["type"] in ("less_than_equal", "too_long")
        value = "" if problem["type"] == "too_long" else f", not {problem['input']!r:.60}"
        complaint = f'Option "{name}": {message[0].lower()}{message[1:]}{value}.'
        raise (LimitError if is_limit else OptionError)(complaint)


_LIMITED = ("depth", "bins", "max_candidates", "max_drivers", "subgroups", "top")


def plain(value: object) -> object:
    """NumPy and pandas values as the Python values that they stand for."""
    if hasattr(value, "to_dict") and all(isinstance(name, str) for name in value.to_dict()):
        return value.to_dict()
    if isinstance(value, date | time | Decimal):
        return str(value)
    return value.tolist() if hasattr(value, "tolist") else value


def pairs(value: object) -> object:
    """A mapping. A command line gives one as `NAME=VALUE` strings, and a lone name has no value."""
    if isinstance(value, str | list | tuple):
        texts = [value] if isinstance(value, str) else map(str, value)
        parts = (text.partition("=") for text in texts)
        return {name: setting if sign else None for name, sign, setting in parts}
    if isinstance(value, Mapping):
        return {name: plain(each) for name, each in value.items()}
    return value


class SourceOptions(Options, ReadOptions):
    """How to read the source."""


class ListOptions(Options):
    """Which findings to list."""

    method: Method = Field(default="drivers", description="How to pick the subgroups to list.")
    top: int | None = Field(default=None, ge=1, description="The most to list.")


class ResourceOptions(Options):
    """Where the rows are worked on. Neither option changes the result."""

    memory_limit: Size | None = Field(
        default=None, description="The memory to stay within, such as 4GB; at least 1GB."
    )
    cluster: str | None = Field(
        default=None,
        pattern=r"^(tcp|tls)://[^@]+$",
        description="A Dask scheduler, such as tcp://host:8786, whose workers read the Parquet.",
    )

    @model_validator(mode="after")
    def _room_to_work(self) -> Self:
        if self.memory_limit and size_in_bytes(self.memory_limit) < 10**9:
            raise ValueError("Python and its libraries need a --memory-limit of at least 1GB.")
        return self


class MetricOptions(ResourceOptions, SourceOptions):
    """Which rows to look at, and which number."""

    target: str = Field(description="The column whose mean is to be explained.")
    positive: bool | int | float | str | None = Field(
        default=None,
        description="The target's value that counts as 1; every other value counts as 0.",
    )
    direction: Literal["high", "low"] = Field(
        default="high", description="Look for segments where the mean is high, or low."
    )
    where: str | None = Field(
        default=None, description="A SQL condition: use only the rows that meet it."
    )
    preset: Literal["default", "paper"] = Field(
        default="default", description="`paper` runs the published method unchanged."
    )


class ColumnOptions(SourceOptions):
    """Which columns to use, and as what."""

    columns: Texts | None = Field(
        default=None, description="Describe subgroups by these columns only."
    )
    ignore: Texts = Field(default=(), description="Keep these columns out of descriptions.")
    roles: Annotated[dict[str, Role], BeforeValidator(pairs)] = Field(
        default={},
        description="COLUMN=ROLE: numeric, ordered, categorical, datetime or skipped.",
    )
    min_support: float = Field(
        default=0.01,
        ge=0,
        le=1,
        description="The smallest share of the rows that a subgroup may hold.",
    )


class SearchOptions(ColumnOptions, MetricOptions):
    """Which subgroups to consider."""

    depth: int = Field(
        default=3, ge=1, le=MAX_DEPTH, description="The most columns in one description."
    )
    bins: int = Field(
        default=6,
        ge=2,
        le=MAX_BINS,
        description="How many equal-frequency bins a number is cut into.",
    )
    conditions: Literal["all", "equality"] = Field(
        default="all", description="`equality` allows only one level or one bin per column."
    )


class MineOptions(SearchOptions):
    """The options of `mine`."""

    top: int = Field(default=100, ge=1, le=MAX_TOP, description="How many subgroups to return.")


class RankOptions(Options):
    """The options of PageRank and seed selection."""

    alpha: float = Field(
        default=0.7,
        ge=0,
        le=1,
        description="The chance that PageRank follows an edge and does not jump.",
    )
    teleport: Teleport = Field(
        default="nracc", description="What PageRank's jumps are proportional to."
    )
    k: int = Field(default=20, ge=1, description="How many seeds to select.")
    seed: int = Field(
        default=0, ge=0, lt=2**32, description="Fixes the random draws of seed selection."
    )


class ExplainOptions(RankOptions, SearchOptions):
    """The options of `explain`."""

    max_candidates: int = Field(
        default=1_000,
        ge=1,
        le=MAX_CANDIDATES,
        description="The most subgroups in the network; 5,000 with the paper preset.",
    )
    max_drivers: int = Field(default=8, ge=1, le=MAX_DRIVERS, description="The most drivers.")
    significance: float = Field(
        default=0.05, gt=0, lt=1, description="The accepted chance of a finding on pure noise."
    )
    subgroups: Texts | None = Field(
        default=None,
        min_length=1,
        max_length=MAX_CANDIDATES,
        description="SQL conditions to use as the subgroups, in place of the search.",
    )
    engine: Literal["kernels", "sql"] = Field(
        default="kernels",
        description="`sql` computes the network in SQL alone: the same, but far slower.",
    )

    @model_validator(mode="before")
    @classmethod
    def _fit_the_cap(cls, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("subgroups") is not None:
            if unused := [name for name in ("columns", "ignore", "roles") if given.get(name)]:
                raise ValueError(f'"{unused[0]}" steers the search, which "subgroups" replaces.')
            return {"max_candidates": MAX_CANDIDATES, **given}
        if given.get("preset") == "paper":
            return {"max_candidates": PAPER_CANDIDATES, **given}
        return given
