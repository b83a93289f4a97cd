"""Vet a conjunct that is no plain condition: it may depend on the row and on nothing else."""

import re
from contextlib import suppress
from functools import cached_property

import duckdb
from sqlglot import exp

from explanet.covers.parsing.conditions import ConditionReader
from explanet.covers.parsing.syntax import DUCKDB, excerpt, is_missing_test, to_sql
from explanet.model.description import Expression
from explanet.model.errors import ColumnError, PredicateError, first_line
from explanet.model.sql import literal
from explanet.model.table import Table

_UNSTABLE = "does not depend on the row alone. Write its value instead"
_AGGREGATE = "is an aggregate, and a predicate sees one row at a time"
_WINDOW = "is a window function, and a predicate sees one row at a time"
_NOT_ONE_COLUMN = "does not name one column"
_REFUSED: list[tuple[tuple[type[exp.Expr], ...], str]] = [
    ((exp.Query, exp.Table, exp.Values), "is a subquery, and a predicate sees one row at a time"),
    ((exp.Window,), _WINDOW),
    ((exp.AggFunc,), _AGGREGATE),
    ((exp.Placeholder, exp.Parameter), "is a parameter. Write its value instead"),
    ((exp.Star, exp.Columns, exp.PositionalColumn), _NOT_ONE_COLUMN),
    (tuple(DUCKDB.parser_class.NO_PAREN_FUNCTIONS.values()), _UNSTABLE),
]

# DuckDB's catalog marks volatile functions, but not these readers of the clock and the session.
_READS_SURROUNDINGS = re.compile(
    r"(current|get_current|pg|has|inet|duckdb)_\w+|\w+_description|format_(pg_)?type"
    r"|now|today|ago|transaction_timestamp|txid_current|(session_)?user|version"
    r"|getenv|getvariable|get_block_size|in_search_path|json_serialize_plan"
)


class RowError(PredicateError):
    """A sound expression fails on the values in some row."""


class ExpressionReader:
    """Turns syntax trees into expressions that are safe to run on one table."""

    def __init__(self, table: Table, conditions: ConditionReader) -> None:
        self._table = table
        self._conditions = conditions

    def read(self, node: exp.Expr) -> Expression:
        """The tree as SQL of our own making, or a PredicateError that says why not."""
        expression = self._regenerate(node)
        self._count(expression)
        return expression

    def read_together(self, nodes: list[exp.Expr]) -> Expression | None:
        """Conjuncts as one expression, for when one guards another: `n != 0 AND x / n > 1`."""
        expression = self._regenerate(exp.and_(*nodes))
        # A guard that lets no row through would also hide a plain mistake.
        with suppress(RowError):
            return expression if self._count(expression) else None
        return None

    def _regenerate(self, node: exp.Expr) -> Expression:
        tree = exp.Paren(this=node)
        for part in list(tree.walk()):
            if reason := self._objection(part):
                raise PredicateError(f"{excerpt(to_sql(part))} {reason}.")
            if is_missing_test(part):
                self._spell_out_missing(part)
            elif isinstance(part, exp.Dot) and isinstance(part.expression, exp.Anonymous):
                _mark_receiver(part)
            elif isinstance(part, exp.LT | exp.LTE | exp.GT | exp.GTE | exp.Between):
                self._spell_out_order(part)
        columns = {self._resolve(column) for column in tree.find_all(exp.Column)}
        for name in tree.find_all(exp.Identifier):
            name.set("quoted", True)
        return Expression(to_sql(tree), tuple(sorted(columns)))

    def _objection(self, node: exp.Expr) -> str | None:
        if isinstance(node, exp.Anonymous):
            name = node.name.lower()
            if name == "columns":
                return _NOT_ONE_COLUMN
            age_today = name == "age" and len(node.expressions) < 2
            if age_today or _READS_SURROUNDINGS.fullmatch(name):
                return _UNSTABLE
            return self._refused_functions.get(name)
        # SQLGlot writes `a NOT IN (1) = b` as `NOT a IN (1) = b`, which groups differently.
        if isinstance(node, exp.Not) and isinstance(node.parent, exp.Predicate):
            return "is an operand of another test, so put it in parentheses"
        return next((reason for kinds, reason in _REFUSED if isinstance(node, kinds)), None)

    @cached_property
    def _refused_functions(self) -> dict[str, str]:
        functions = self._table.database.execute(
            "SELECT DISTINCT function_name, function_type FROM duckdb_functions() "
            "WHERE function_type IN ('aggregate', 'window') OR stability = 'VOLATILE' "
            "ORDER BY function_type DESC"
        ).fetchall()
        reasons = {"aggregate": _AGGREGATE, "window": _WINDOW}
        return {name: reasons.get(kind, _UNSTABLE) for name, kind in functions}

    def _spell_out_missing(self, test: exp.Expr) -> None:
        condition = self._conditions.read(test)
        if condition and condition.field.has_nan:
            test.replace(exp.maybe_parse(condition.sql, dialect=DUCKDB))
        else:
            test.set("expression", exp.Null())

    def _spell_out_order(self, test: exp.Expr) -> None:
        condition = self._conditions.read(test)
        if condition and condition.orders_text:
            test.replace(exp.maybe_parse(condition.sql, dialect=DUCKDB))

    def _resolve(self, column: exp.Column) -> str:
        """Give the column the table's spelling. In `a.b` the column is `a`, a struct."""
        name = column.parts[0]
        try:
            spelling = self._table.column(name.name)
        except ColumnError as error:
            test = column.parent
            is_value = isinstance(test, exp.Predicate) and test.this is not column
            if is_value and name.args.get("quoted"):
                raise PredicateError(
                    f"{error} Text takes single quotes: {excerpt(literal(name.name))}."
                ) from None
            raise
        name.set("this", spelling)
        return spelling

    def _count(self, expression: Expression) -> int:
        """The rows selected. Some mismatches, such as `price = 'abc'`, show only in a run."""
        database, sql = self._table.database, expression.sql
        try:
            result_type = database.sql(f"SELECT {sql} FROM source").types[0]
            if result_type.id != "boolean":
                raise PredicateError(f"it gives {result_type}, not true or false.")
            # In WHERE, DuckDB itself refuses `unnest` and the macros that aggregate.
            rows = database.execute(f"SELECT count(*) FROM source WHERE {sql}").fetchall()
        except (duckdb.DataError, duckdb.InvalidInputException) as error:
            raise RowError(first_line(error)) from None
        except duckdb.Error as error:
            raise PredicateError(first_line(error)) from None
        return int(rows[0][0])


def _mark_receiver(call: exp.Dot) -> None:
    """In `name.lower()` the first word is a column, though SQLGlot reads it as a schema."""
    first = call.this
    while isinstance(first, exp.Dot):
        first = first.this
    if isinstance(first, exp.Identifier) and not call.find_ancestor(exp.Lambda):
        first.replace(exp.Column(this=first.copy()))
