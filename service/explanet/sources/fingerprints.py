"""A short text that changes when a table does."""

from hashlib import sha256

from explanet.model.table import Table

# DuckDB joins the hashes of a row's values with XOR, which a sum can undo. Hashing the result
# again makes values that are swapped between rows show.
_CONTENT_SQL = "SELECT count(*), sum(hash(hash(*COLUMNS(*)))) FROM source"


def fingerprint(table: Table) -> str:
    """A digest of the schema and the rows. The order of the rows does not matter."""
    schema = [(name, str(column_type)) for name, column_type in table.types.items()]
    counts, sums = zip(*table.answers(_CONTENT_SQL), strict=True)
    content = sum(counts), sum(filter(None, sums))
    return digest((schema, table.categories, table.time_zones, content))


def digest(plain_values: object) -> str:
    return sha256(repr(plain_values).encode()).hexdigest()[:32]
