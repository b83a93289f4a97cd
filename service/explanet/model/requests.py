"""What may be asked over HTTP. No field names a file or an address on the host."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import Field, create_model, field_validator

from explanet.model.errors import listing
from explanet.model.options import ExplainOptions, Options, ResourceOptions
from explanet.model.reading import ReadOptions
from explanet.model.records import NAME_PATTERN
from explanet.model.row_options import AspectOptions, ContrastOptions
from explanet.model.schedule import Schedule

ARROW = "application/vnd.apache.arrow.stream"

Subgroup = Annotated[
    Annotated[int, Field(ge=0, lt=2**31)] | str,
    Field(description="A subgroup_id, or a SQL condition."),
]


class SqlRequest(Options):
    query: str = Field(max_length=100_000, examples=["FROM churn.drivers"])
    max_rows: int | None = Field(default=None, ge=0, description="Cut the answer short here.")
    timeout: float | None = Field(
        default=None, gt=0, le=1e6, description="Seconds. It cannot lengthen the server's limit."
    )


class NewAnalysis(Options):
    HOST_OPTIONS: ClassVar = {*ReadOptions.model_fields, *ResourceOptions.model_fields}
    """They reach beyond the rows, so they come from the analysis whose source is used."""

    name: str = Field(pattern=NAME_PATTERN)
    source_of: str = Field(description="An analysis, defined on the host, whose source is used.")
    aspects: bool = Field(default=False, description="Find every row's outlying aspects.")
    options: dict[str, Any] = Field(
        default={},
        description="Those of `explain` or `outlying_aspects`, and of the schedule.",
        examples=[{"target": "Churn", "every": "1h"}],
    )

    @field_validator("options")
    @classmethod
    def _stay_within_the_rows(cls, options: dict[str, Any]) -> dict[str, Any]:
        known = {*ExplainOptions.model_fields, *AspectOptions.model_fields, *Schedule.model_fields}
        if refused := options.keys() - (known - cls.HOST_OPTIONS):
            raise ValueError(f"{listing(sorted(refused))} is no option that a request may set")
        return options


class ExplainersRequest(Options):
    subgroup: Subgroup


class InterventionRequest(ExplainersRequest):
    by: Subgroup | None = Field(default=None, description="The rows to remove, or all drivers.")


def _asked_of_a_result(name: str, question: type[Options], group: str) -> Any:
    """A question's own options, where a subgroup may also be given by its id."""
    fields: dict[str, Any] = {
        option: (field.annotation, field)
        for option, field in question.model_fields.items()
        if option not in NewAnalysis.HOST_OPTIONS
    }
    fields[group] = (Subgroup | None, None)
    return create_model(name, __base__=Options, **fields)


if TYPE_CHECKING:
    AspectsRequest = Options
    ContrastRequest = Options
else:
    AspectsRequest = _asked_of_a_result("AspectsRequest", AspectOptions, "among")
    ContrastRequest = _asked_of_a_result("ContrastRequest", ContrastOptions, "subgroup")
