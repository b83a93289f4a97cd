"""Keep a result's tables in the user's own database, where psql, dbt and BI tools find them."""

from pathlib import Path

from explanet.model.errors import OptionError, PublishError
from explanet.sources.addresses import Address, resolve
from explanet.sources.connections import is_postgres, reporting
from explanet.workspace.publishing import others, postgres
from explanet.workspace.publishing.contents import opened_result
from explanet.workspace.publishing.ownership import Owner

__all__ = ["check_publishable", "publish"]

_FAILURE = "Cannot publish to"


def publish(result_file: Path, url: str, schema: str, owner: str) -> None:
    """Replace the rows of the tables in `schema` with those of the result: all of them, or none.

    The tables themselves stay, and with them users' grants, indexes and views. `owner` identifies
    the analysis. A table that was not made for that owner is never touched.
    """
    address = _address(url, schema)
    target = postgres if is_postgres(address) else others
    with opened_result(result_file) as relations, reporting(address, PublishError, _FAILURE):
        target.publish(relations, address, schema, Owner(owner))


def check_publishable(url: str, schema: str, owner: str) -> None:
    """Raise the PublishError that can be foreseen without a result. It changes no table."""
    address = _address(url, schema)
    target = postgres if is_postgres(address) else others
    with reporting(address, PublishError, _FAILURE):
        target.check(address, schema, Owner(owner))


def _address(url: str, schema: str) -> Address:
    # PostgreSQL would cut a longer name short without an error.
    if not 0 < len(schema.encode()) <= 63 or "\0" in schema:
        raise PublishError(f"Cannot publish as {schema!r}: a schema's name has 1 to 63 bytes.")
    try:
        return resolve(url, PublishError)
    except OptionError as error:
        raise PublishError(str(error)) from None
