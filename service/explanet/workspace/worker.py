"""The child process of a refresh. If it runs out of memory or hangs, its parent lives on."""

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from explanet.model.errors import ColumnError, ExplanetError, first_line, listing
from explanet.model.progress import listening, report
from explanet.model.table import Table
from explanet.sources import fingerprint, open_table, stamp
from explanet.workspace.orders import News, Order
from explanet.workspace.versions import Versions


def main() -> None:
    order = Order.model_validate_json(sys.stdin.readline())
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(OSError):
        # When memory runs out, Linux should pick this process and not the server.
        Path("/proc/self/oom_score_adj").write_text("1000")
    versions = Versions(order.root, order.definition.name)
    try:
        # The child of a parent that was just killed may not have ended yet.
        with versions.lock("work"), listening(lambda step, done: _tell(step=step, done=done)):
            _bring_up_to_date(order, versions)
            _publish(order, versions)
        _tell(is_complete=True)
    except ExplanetError as error:
        _tell(error=str(error))
    except MemoryError:
        _tell(error="It ran out of memory. Set a lower --memory-limit, or use fewer --columns.")
    except OSError as error:
        _tell(error=f"Cannot write to the workspace: {error.strerror or error}.")
    except Exception as error:
        _tell(error=f"{type(error).__name__}: {first_line(error)}")
    # Tearing down the interpreter takes longer than many a check.
    os._exit(0)


def _tell(**news: Any) -> None:
    print(f"\n{News(**news).model_dump_json(exclude_unset=True)}", flush=True)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _bring_up_to_date(order: Order, versions: Versions) -> None:
    definition, settings = order.definition, order.definition.settings
    report("Checking the source")
    if order.stamp and not order.force and stamp(definition.source, settings) == order.stamp:
        return _tell(stamp=order.stamp)

    from explanet.results.files import read_tables

    report("Reading")
    snapshot, latest = versions.staging / "rows.parquet", versions.latest()
    table = open_table(definition.source, settings, snapshot)
    earlier = read_tables(versions.file(latest), "runs", "history", "changes") if latest else {}
    if (
        earlier
        and not order.force
        and earlier["runs"]["definition"][-1].as_py() == definition.digest
    ):
        if earlier["runs"]["fingerprint"][-1].as_py() == fingerprint(table):
            return _tell(stamp=table.stamp)
        _check_columns(table, versions.file(versions.existing()))

    from explanet.analysis import run_on
    from explanet.workspace.history import continue_history

    result, draft = run_on(table, settings), versions.staging / "result.duckdb"
    report("Saving")
    with result.connection() as database:
        continue_history(database, table, earlier, definition.digest)
    result.save(draft)
    versions.install((latest or 0) + 1, draft, snapshot)
    _tell(stamp=table.stamp)
    return versions.prune(definition.schedule.keep)


def _check_columns(table: Table, last_result: Path) -> None:
    """Without its column a driver would be reported as gone, and a look-alike as new."""
    from explanet.results.files import read_tables

    stored = read_tables(last_result, "conditions", "driver_effects")
    used = (
        stored["conditions"]
        .drop_columns("operands")
        .join(stored["driver_effects"], "subgroup_id", join_type="left semi")
    )
    present = {name.lower() for name in table.types}
    names = used["column_name"].drop_null().unique().to_pylist()
    if gone := sorted(name for name in names if name.lower() not in present):
        raise ColumnError(
            f"{table.name} no longer has {listing(gone)}, which the drivers rest on. "
            "If that is meant, refresh with --force."
        )


def _publish(order: Order, versions: Versions) -> None:
    definition, run_id = order.definition, versions.existing()
    if definition.publish and order.published_run_id != run_id:
        from explanet.workspace.publishing import publish

        report("Publishing")
        publish(versions.file(run_id), definition.publish, definition.name, order.owner)
        _tell(published_run_id=run_id)


if __name__ == "__main__":
    main()
