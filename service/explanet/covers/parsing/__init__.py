"""Descriptions from text: stored predicates, printed prose and users' own SQL.

The text is parsed and generated anew. No part of it reaches a query as it was written.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from explanet.covers.parsing.conditions import ConditionReader, combine
from explanet.covers.parsing.expressions import ExpressionReader, RowError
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
    if others := [text for text in texts if not isinstance(text, str)]:
        raise PredicateError(f"A condition must be text, not {others[0]!r:.60}.")
    parser = _Parser(table)
    return [parser.parse(text) for text in texts]


class _Parser:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._conditions = ConditionReader(table)
        self._expressions = ExpressionReader(table, self._conditions)
        self._terms = cache(self._read_terms)

    def parse(self, text: str) -> Description:
        try:
            terms = [term for piece in split(text) for term in self._terms(piece)]
        except RowError:
            with _located(text):
                together = self._expressions.read_together(conjuncts(text, self._table))
            if together is None:
                raise
            terms = [together]
        return Description(combine(terms, self._table))

    def _read_terms(self, piece: str) -> list[Term]:
        with _located(piece):
            return [
                self._conditions.read(node) or self._expressions.read(node)
                for node in conjuncts(piece, self._table)
            ]


@contextmanager
def _located(text: str) -> Iterator[None]:
    """Make errors name the text that caused them."""
    try:
        yield
    except PredicateError as error:
        raise type(error)(f"Cannot use {excerpt(text)}: {error}") from None
    except RecursionError:
        raise LimitError(f"The predicate {excerpt(text)} is nested too deeply.") from None
