"""Subgroup descriptions: one value gives the SQL predicate, the prose and a stable key."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from functools import cached_property
from operator import attrgetter
from typing import Literal

from explanet.model.sql import Value, identifier, literal

Part = Literal["weekday", "month", "hour"]
Operator = Literal[
    "=", "!=", "<", "<=", ">", ">=", "IN", "NOT IN", "IS NULL", "IS NOT NULL",
    "BETWEEN", "> AND <=", ">= AND <", "> AND <",
]  # fmt: skip

EQUALITIES: tuple[Operator, ...] = ("=", "!=", "IN", "NOT IN")

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

# Prose leaves other SQL keywords bare, but a column with one of these names would change its sense.
RESERVED_WORDS = frozenset({"and", "or", "not", "between", "null", "true", "false"})


@dataclass(frozen=True)
class Field:
    """What a condition looks at: a column, or the weekday, month or hour of one."""

    column: str
    part: Part | None = None
    time_zone: str | None = None
    """The zone in which a part of a TIMESTAMPTZ is read."""
    has_nan: bool = False
    """Databases sort NaN above every number, but here it is missing, so predicates guard it."""

    @cached_property
    def sql(self) -> str:
        name = identifier(self.column)
        if self.part is None:
            return name
        zone = f" AT TIME ZONE {literal(self.time_zone)}" if self.time_zone else ""
        return f"EXTRACT({'isodow' if self.part == 'weekday' else self.part} FROM {name}{zone})"

    def __str__(self) -> str:
        is_plain = self.column.isidentifier() and self.column.lower() not in RESERVED_WORDS
        name = self.column if is_plain else identifier(self.column)
        if self.part is None:
            return name
        zone = f" at time zone {literal(self.time_zone)}" if self.time_zone else ""
        return f"{'dayname' if self.part == 'weekday' else self.part}({name}{zone})"


@dataclass(frozen=True)
class Condition:
    """A test of one field. Only `IS NULL` holds for a missing value.

    >>> condition = Condition(Field("price"), "> AND <=", (5, 20))
    >>> condition.prose, condition.sql
    ('5 < price <= 20', '"price" > 5 AND "price" <= 20')
    """

    field: Field
    operator: Operator
    operands: tuple[Value, ...] = ()

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return (self.field.column,)

    @property
    def orders_text(self) -> bool:
        is_text = any(isinstance(value, str) for value in self.operands)
        return is_text and self.operator not in EQUALITIES

    @cached_property
    def sql(self) -> str:
        name, values = self.field.sql, [literal(value) for value in self.operands]
        if self.orders_text:
            # By code point, where PostgreSQL would go by a collation or an enum's levels.
            name = f'CAST({name} AS TEXT) COLLATE "C"'
        match self.operator:
            case "IS NULL" if self.field.has_nan:
                return f"({name} IS NULL OR {name} = 'NaN')"
            case "IS NULL" | "IS NOT NULL":
                test = f"{name} {self.operator}"
            case "IN" | "NOT IN":
                test = f"{name} {self.operator} ({', '.join(values)})"
            case "BETWEEN":
                test = f"{name} BETWEEN {values[0]} AND {values[1]}"
            case _:
                bounds = zip(self.operator.split(" AND "), values, strict=True)
                test = " AND ".join(f"{name} {operator} {value}" for operator, value in bounds)
        admits_nan = self.operator in (">", ">=", "!=", "NOT IN", "IS NOT NULL")
        return f"{test} AND {name} != 'NaN'" if self.field.has_nan and admits_nan else test

    @cached_property
    def prose(self) -> str:
        name, values = str(self.field), [_spell(value) for value in self.operands]
        if self.field.part == "weekday" and self.operator in EQUALITIES:
            values = [literal(WEEKDAYS[int(value) - 1]) for value in values]
        elif self.field.part == "weekday":
            # In SQL the names of days are ordered by the alphabet, so a range keeps the numbers.
            name = name.replace("dayname", "isodow", 1)
        match self.operator:
            case "IS NULL":
                return f"{name} is missing"
            case "IS NOT NULL":
                return f"{name} is not missing"
            case "IN" | "NOT IN":
                return f"{name} {self.operator.lower()} ({', '.join(values)})"
            case "BETWEEN":
                return f"{name} between {values[0]} and {values[1]}"
            case "> AND <=" | ">= AND <" | "> AND <":
                lower, upper = self.operator.replace(">", "<").split(" AND ")
                return f"{values[0]} {lower} {name} {upper} {values[1]}"
            case _:
                return f"{name} {self.operator} {values[0]}"

    @cached_property
    def identity(self) -> str:
        """The SQL without the NaN guard, which comes and goes with the data."""
        return replace(self, field=replace(self.field, has_nan=False)).sql


def _spell(value: Value) -> str:
    if isinstance(value, datetime) and not value.tzinfo and value.time() == time():
        value = value.date()
    if isinstance(value, date | time):
        return literal(value).partition(" ")[2]
    if isinstance(value, bool):
        return literal(value).lower()
    return literal(value).removesuffix("e0") if isinstance(value, float) else literal(value)


@dataclass(frozen=True)
class Expression:
    """A user's test that is no plain condition, such as `a OR b`. The parser has vetted it."""

    sql: str
    """In parentheses, so that it can be joined with AND."""
    columns: tuple[str, ...]

    @property
    def prose(self) -> str:
        return self.sql

    @property
    def identity(self) -> str:
        return self.sql


Term = Condition | Expression
_PLACE = attrgetter("columns", "identity")


@dataclass(frozen=True, init=False)
class Description:
    """A conjunction of conditions. Their order does not matter; none at all means every row.

    >>> old, first = Condition(Field("age"), ">=", (65,)), Condition(Field("class"), "=", ("1st",))
    >>> print(Description([first, old]))
    age >= 65 and class = '1st'
    >>> print(Description([first, old]).sql)
    "age" >= 65 AND "class" = '1st'
    """

    terms: tuple[Term, ...]

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        distinct = {term.sql: term for term in terms}.values()
        object.__setattr__(self, "terms", tuple(sorted(distinct, key=_PLACE)))

    @property
    def sql(self) -> str:
        return " AND ".join([term.sql for term in self.terms]) or "TRUE"

    @property
    def key(self) -> str:
        """An id that depends on the conditions alone, so it is the same in every run."""
        identity = " AND ".join([term.identity for term in self.terms])
        return hashlib.blake2b(identity.encode(), digest_size=8).hexdigest()

    @property
    def columns(self) -> frozenset[str]:
        return frozenset(column for term in self.terms for column in term.columns)

    def __str__(self) -> str:
        return " and ".join([term.prose for term in self.terms]) or "all rows"
