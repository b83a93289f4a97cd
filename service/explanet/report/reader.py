"""What the presenters of a result need from it."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import pyarrow as pa

from explanet.model.options import ExplainOptions

Parameters = Sequence[object] | Mapping[str, object]


class Reader(Protocol):
    @property
    def run(self) -> dict[str, Any]: ...

    @property
    def options(self) -> ExplainOptions: ...

    def arrow(self, query: str, parameters: Parameters = ()) -> pa.Table: ...
