"""The options of the questions about single rows."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from explanet.model.options import Options, SourceOptions, Texts, pairs

Scalar = bool | int | float | str

MAX_SUBSPACES = 10_000


def _positions(value: object) -> object:
    # NumPy's and pandas' arrays and scalars, without importing either.
    value = value.tolist() if hasattr(value, "tolist") else value
    positions = tuple(value) if isinstance(value, list | tuple | range) else (value,)
    if any(isinstance(each, bool) for each in positions):
        raise ValueError("Give positions, such as numpy.flatnonzero of a mask")
    return positions


class RowOptions(Options):
    """Which row is meant."""

    row: Annotated[tuple[int, ...], BeforeValidator(_positions)] | None = Field(
        default=None, min_length=1, description="A row's position, from 0. Repeat for more rows."
    )
    key: Annotated[dict[str, Scalar | None], BeforeValidator(pairs)] = Field(
        default={}, description="COLUMN=VALUE picks a row; COLUMN alone labels the rows."
    )
    values: Annotated[dict[str, Scalar | None], BeforeValidator(pairs)] | None = Field(
        default=None, min_length=1, description="COLUMN=VALUE of a new row. Repeat per column."
    )

    @property
    def wanted_key(self) -> dict[str, Scalar]:
        return {column: value for column, value in self.key.items() if value is not None}

    @property
    def names_a_row(self) -> bool:
        return bool(self.row or self.wanted_key or self.values)

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if sum(map(bool, (self.row, self.wanted_key, self.values))) > 1:
            raise ValueError("Give the row in one way only: --row, --key or --values.")
        return self


class SubspaceOptions(RowOptions, SourceOptions):
    """What both questions share."""

    columns: Texts | None = Field(default=None, description="Use these numeric columns only.")
    ignore: Texts = Field(default=(), description="Leave these columns out.")
    max_dim: int = Field(default=3, ge=1, description="The most columns in one answer.")
    exact: bool = Field(default=False, description="Use no beam or sample, however long it takes.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="Fixes the sample, if one is drawn.")


class AspectOptions(SubspaceOptions):
    """The options of `outlying_aspects`. With no row given, it answers for every row."""

    among: str | None = Field(
        default=None, description="A SQL condition: compare with these rows only."
    )
    score: Literal["z", "rank"] = Field(
        default="z", description="Order by density Z-score, or give the minimal sets of best rank."
    )
    top: int | None = Field(
        default=None,
        ge=1,
        le=MAX_SUBSPACES,
        description="Answers per row: 10, or 1 for every row, or all with the rank score.",
    )


class ContrastOptions(SubspaceOptions):
    """The options of `contrast_subspaces`."""

    label: str | None = Field(default=None, description="The column that holds the classes.")
    positive: Scalar | None = Field(
        default=None, description="The class to hold against the rest, if not the row's own."
    )
    subgroup: str | None = Field(
        default=None, description="A SQL condition: the class, in place of a label."
    )
    mode: Literal["inlying", "outlying"] = Field(
        default="inlying",
        description="Where the row is most like the class, or most like the rest.",
    )
    top: int = Field(default=10, ge=1, le=MAX_SUBSPACES, description="Answers per row.")
    delta: float = Field(
        default=0.001, ge=0, description="The least likelihood under the class that it resembles."
    )
    raw: bool = Field(default=False, description="Do not standardise, so that units matter.")
    normaliser: Literal["paper", "density"] = Field(
        default="paper", description="Divide by the bandwidth once, or once per column."
    )

    @model_validator(mode="after")
    def _one_class(self) -> Self:
        if (self.label is None) == (self.subgroup is None):
            raise ValueError("Name the classes with either --label or --subgroup.")
        if self.positive is not None and self.label is None:
            raise ValueError("--positive is a value of the --label column.")
        if not self.names_a_row:
            raise ValueError("Name the row with --row, --key or --values.")
        return self
