"""What the presenters of a result need from it."""

from collections.abc import Sequence
from typing import Any, Protocol

import pyarrow as pa


class Reader(Protocol):
    @property
    def run(self) -> dict[str, Any]: ...

    def arrow(self, query: str, parameters: Sequence[object] = ()) -> pa.Table: ...
