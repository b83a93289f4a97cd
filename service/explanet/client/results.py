"""A server's result. Its tables are downloaded; what needs the rows is asked of the server."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from explanet.client.transport import Transport
from explanet.model.errors import ResultError
from explanet.model.options import Method
from explanet.model.row_options import AspectOptions, RowOptions
from explanet.model.table import Table
from explanet.network.intervention import Intervention
from explanet.results.files import read_result
from explanet.results.result import Result, Subgroup
from explanet.results.subspaces import Question, store


class RemoteResult(Result):
    def __init__(self, transport: Transport, path: str, run_id: int | None) -> None:
        with TemporaryDirectory(prefix="explanet-") as folder:
            file = Path(folder) / "result.duckdb"
            transport.download(f"{path}/file", file, run_id=run_id)
            super().__init__(read_result(file))
        self._transport, self._path = transport, path

    def findings_arrow(self, method: Method = "drivers", top: int | None = None) -> pa.Table:
        if method not in ("gap", "greedy-wracc"):
            return super().findings_arrow(method, top)
        return self._asked("GET", "findings", method=method, top=top)[0]

    def explainers_arrow(self, subgroup: Subgroup) -> pa.Table:
        return self._asked("POST", "explainers", {"subgroup": subgroup})[0]

    def intervene(self, subgroup: Subgroup, by: Subgroup | None = None) -> Intervention:
        asked, path = {"subgroup": subgroup, "by": by}, f"{self._path}/interventions"
        return Intervention(**self._transport.json("POST", path, asked, run_id=self.run["run_id"]))

    def drivers_of_arrow(self, row: RowOptions) -> pa.Table:
        return self._asked("POST", "drivers-of", row.model_dump(exclude_unset=True))[0]

    def ask(self, kind: type[Question], options: Mapping[str, Any]) -> tuple[pa.Table, list[str]]:
        given = {name: value for name, value in options.items() if value is not None}
        route = "aspects" if kind is AspectOptions else "contrast"
        answers, facts = self._asked("POST", route, given)
        with self.connection() as database:
            store(
                database,
                "outlying_aspects" if route == "aspects" else "contrast_subspaces",
                answers,
            )
        return answers, facts["notes"]

    def _asked(
        self, verb: str, route: str, body: object = None, **parameters: object
    ) -> tuple[pa.Table, dict[str, Any]]:
        path = f"{self._path}/{route}"
        return self._transport.table(verb, path, body, run_id=self.run["run_id"], **parameters)

    def _source(self, purpose: str) -> Table:
        raise ResultError(
            f"The server hands out no source rows, and they are needed for {purpose}. "
            "Run the subgroup's predicate on the source itself."
        )
