"""Descriptions from text: stored predicates, printed prose and users' own SQL.

The text is parsed and generated anew. No part of it reaches a query as it was written.
"""

from collections.abc import Sequence

from explanet.covers.parsing.conditions import ConditionReader, combine
from explanet.covers.parsing.expressions import ExpressionReader
from explanet.covers.parsing.syntax import MAX_LENGTH, MAX_NESTING, conjuncts, excerpt, split
from explanet.model.description import Description, Term
from explanet.model.errors import LimitError, PredicateError
from explanet.model.table import Table

__all__ = ["MAX_LENGTH", "MAX_NESTING", "parse_description", "parse_descriptions"]


def parse_description(text: str, table: Table) -> Description:
    """The description that selects the rows of `table` for which `text` holds."""
    return parse_descriptions([text], table)[0]


def parse_descriptions(texts: Sequence[str], table: Table) -> list[Description]:
    """One description per text. A condition that many texts share is parsed once."""
    conditions = ConditionReader(table)
    expressions = ExpressionReader(table, conditions)
    known: dict[str, list[Term]] = {}

    def terms(piece: str) -> list[Term]:
        if piece not in known:
            try:
                known[piece] = [
                    conditions.read(node) or expressions.read(node)
                    for node in conjuncts(piece, table)
                ]
            except PredicateError as error:
                raise PredicateError(f"Cannot use {excerpt(piece)}: {error}") from None
            except RecursionError:
                raise LimitError(f"The predicate {excerpt(piece)} is nested too deeply.") from None
        return known[piece]

    return [
        Description(combine([term for piece in split(text) for term in terms(piece)], table))
        for text in texts
    ]
