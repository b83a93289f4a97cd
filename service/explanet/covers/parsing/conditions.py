"""Recognise the conjuncts that are plain conditions, however they are spelt."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import cast

import duckdb
from duckdb.sqltypes import BIGINT, VARCHAR
from sqlglot import exp

from explanet.covers.parsing.operands import FLOATS, read_operands
from explanet.covers.parsing.syntax import is_missing_test, without_parentheses
from explanet.model.description import EQUALITIES, WEEKDAYS, Condition, Field, Operator, Part, Term
from explanet.model.errors import ColumnError
from explanet.model.sql import Value, identifier, literal
from explanet.model.table import Table
from explanet.model.types import TIMESTAMPS, ZONED

# Each comparison, and what it says of the field when its sides are swapped.
_COMPARISONS: dict[type[exp.Expr], tuple[Operator, Operator]] = {
    exp.EQ: ("=", "="), exp.NEQ: ("!=", "!="),
    exp.LT: ("<", ">"), exp.LTE: ("<=", ">="), exp.GT: (">", "<"), exp.GTE: (">=", "<="),
}  # fmt: skip
_PARTS: dict[str, Part] = {
    "isodow": "weekday", "dayname": "weekday", "month": "month", "hour": "hour",
}  # fmt: skip


class ConditionReader:
    """Reads conditions on one table, and remembers what it had to ask the table."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._has_nan = cache(self._find_nan)
        self._is_zone = cache(self._find_zone)

    def read(self, node: exp.Expr) -> Condition | None:
        """The condition that selects the same rows as `node`, NaN aside, if there is one."""
        negated = isinstance(node, exp.Not)
        if negated:
            node = without_parentheses(node.this)
        match node:
            case exp.Column():
                return self._flag(node, not negated)
            case exp.Is() if is_missing_test(node) or isinstance(node.expression, exp.Null):
                field = self._field(node.this)
                test: Operator = "IS NOT NULL" if negated else "IS NULL"
                return Condition(field, test) if field else None
            case exp.In():
                return self._compare(node.this, "NOT IN" if negated else "IN", node.expressions)
            case _ if negated:
                return None
            case exp.Is() if isinstance(node.expression, exp.Boolean):
                return self._flag(node.this, node.expression.this)
            case exp.Between() if not node.args.get("symmetric"):
                return self._compare(node.this, "BETWEEN", [node.args["low"], node.args["high"]])
            case exp.Or() if isinstance(node.left, exp.Is):
                missing = self.read(node.left)
                is_guard = missing and missing.field == self._nan_test(node.right, exp.EQ)
                return missing if missing and is_guard and missing.operator == "IS NULL" else None
            case exp.Binary() if type(node) in _COMPARISONS:
                if field := self._nan_test(node, exp.NEQ):
                    return Condition(field, "IS NOT NULL")
                operator, swapped = _COMPARISONS[type(node)]
                if node.left.find(exp.Column):
                    return self._compare(node.left, operator, [node.right])
                return self._compare(node.right, swapped, [node.left])
        return None

    def _flag(self, subject: exp.Expr, value: bool) -> Condition | None:
        field = self._field(subject)
        if field and self._table.types[field.column].id == "boolean":
            return Condition(field, "=", (value,))
        return None

    def _nan_test(self, node: exp.Expr, comparison: type[exp.Binary]) -> Field | None:
        """The float column that `node` compares with NaN."""
        if isinstance(node, comparison) and node.right.is_string and node.right.name == "NaN":
            field = self._field(node.left)
            if field and self._table.types[field.column].id in FLOATS:
                return field
        return None

    def _compare(
        self, subject: exp.Expr, operator: Operator, constants: Sequence[exp.Expr]
    ) -> Condition | None:
        if column := _by_code_point(without_parentheses(subject)):
            return self._compare_as_text(column, operator, constants)
        field = self._field(subject)
        if field is None:
            return None
        operands: tuple[Value, ...] | None
        if _call(without_parentheses(subject))[0] == "dayname":
            # DuckDB orders the names of days by the alphabet, so only equality carries over.
            named = all(node.is_string and node.name in WEEKDAYS for node in constants)
            if not named or operator not in EQUALITIES:
                return None
            operands = tuple(WEEKDAYS.index(node.name) + 1 for node in constants)
        else:
            column_type = BIGINT if field.part else self._table.types[field.column]
            operands = read_operands(constants, column_type, self._table.database)
        if not operands or any(value != value for value in operands):
            return None
        if field.part == "weekday" and not all(day in range(1, 8) for day in operands):
            return None
        return Condition(field, operator, operands)

    def _compare_as_text(
        self, column: exp.Column, operator: Operator, constants: Sequence[exp.Expr]
    ) -> Condition | None:
        """Only where the cast changes nothing. A UUID, for one, has spellings that sort apart."""
        condition = self._compare(column, operator, constants)
        if condition and condition.orders_text:
            texts = read_operands(constants, VARCHAR, self._table.database)
            return condition if texts == condition.operands else None
        return None

    def _field(self, node: exp.Expr) -> Field | None:
        function, node = _call(without_parentheses(node))
        zone = None
        if function and isinstance(node, exp.AtTimeZone) and node.args["zone"].is_string:
            node, zone = node.this, node.args["zone"].name
        if not isinstance(node, exp.Column) or node.table or node.is_star:
            return None
        try:
            column = self._table.column(node.name)
        except ColumnError:
            return None  # It is reported as part of an expression, where more can be said.
        kind = self._table.types[column].id
        if function is None:
            return Field(column, has_nan=kind in FLOATS and self._has_nan(column))
        part = _PARTS[function]
        if kind in ZONED:
            # The database runs in UTC, so that is what a part without a zone means.
            zone = "UTC" if zone is None else zone
            return Field(column, part, zone) if self._is_zone(zone) else None
        has_part = kind in TIMESTAMPS or kind == "date" or (kind, part) == ("time", "hour")
        return Field(column, part) if has_part and zone is None else None

    def _find_nan(self, column: str) -> bool:
        sql = f"SELECT 1 FROM source WHERE isnan({identifier(column)}) LIMIT 1"
        return bool(self._table.database.execute(sql).fetchall())

    def _find_zone(self, zone: str) -> bool:
        sql = "SELECT to_timestamp(0) AT TIME ZONE ?"
        try:
            self._table.database.execute(sql, [zone]).fetchall()
        except duckdb.Error:
            return False
        return True


def _by_code_point(node: exp.Expr) -> exp.Column | None:
    """The column in `CAST(column AS TEXT) COLLATE "C"`."""
    if isinstance(node, exp.Collate) and node.expression.name.lower() == "c":
        text = node.this
        if isinstance(text, exp.Cast) and text.is_type("text") and type(text.this) is exp.Column:
            return text.this
    return None


def _call(node: exp.Expr) -> tuple[str | None, exp.Expr]:
    """The function that takes a date part here, if any, and what it is applied to."""
    name = node.name.lower()
    if isinstance(node, exp.Extract) and name in _PARTS and name != "dayname":
        return name, node.expression
    if isinstance(node, exp.Anonymous) and name in _PARTS and len(node.expressions) == 1:
        return name, node.expressions[0]
    return None, node


def combine(terms: list[Term], table: Table) -> list[Term]:
    """The same conjunction, with two bounds as one range and NaN guards folded away."""
    combined: list[Term] = []
    by_field: dict[Field, dict[str, Condition]] = defaultdict(dict)
    for term in terms:
        if isinstance(term, Condition):
            by_field[term.field][term.sql] = term
        else:
            combined.append(term)
    for field, distinct in by_field.items():
        conditions = list(distinct.values())
        if len(conditions) > 1:
            conditions = _combine_on_field(conditions, table.types[field.column].id)
        combined += conditions
    return combined


def _combine_on_field(conditions: list[Condition], kind: str) -> list[Condition]:
    if any(condition.operands for condition in conditions):
        conditions = [each for each in conditions if each.operator != "IS NOT NULL"]
    lowers = [each for each in conditions if each.operator in (">", ">=")]
    uppers = [each for each in conditions if each.operator in ("<", "<=")]
    if len(lowers) != 1 or len(uppers) != 1:
        return conditions
    (lower,), (upper,) = lowers, uppers
    operands = lower.operands + upper.operands
    operator = f"{lower.operator} AND {upper.operator}".replace(">= AND <=", "BETWEEN")
    # BETWEEN gives both bounds one type, so one with an exponent would widen the other.
    if operator == "BETWEEN" and kind == "float" and len({"e" in literal(v) for v in operands}) > 1:
        return conditions
    others = [each for each in conditions if each is not lower and each is not upper]
    return [*others, Condition(lower.field, cast(Operator, operator), operands)]
