"""From text, in SQL or in the prose that descriptions print, to one syntax tree per conjunct."""

import re
from itertools import accumulate

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from explanet.model.description import RESERVED_WORDS
from explanet.model.errors import LimitError, PredicateError
from explanet.model.table import Table

MAX_LENGTH = 100_000
"""Characters in one predicate."""
MAX_NESTING = 25
"""Levels of brackets. SQLGlot spends about 25 of Python's 1,000 stack frames on each."""

DUCKDB = Dialect.get_or_raise("duckdb")

_LANDMARK = re.compile(
    r"""'[^']*'|"[^"]*"|[][(){};$]|--|/\*|\b(?:e'|(?:and|or|between|case)\b)""", re.IGNORECASE
)
_NEEDS_PARSER = {";", "$", "--", "/*", "e'", "case"}
_DEPTH_CHANGE = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}

_COMPARISONS = {"=", "==", "!=", "<>", "<", "<=", ">", ">="}
_BEFORE_COLUMN = _COMPARISONS | {"", "(", "and", "or", "not"}
_AFTER_COLUMN = _COMPARISONS | {"", ")", "and", "or", "not", "is", "in", "between", "like", "at"}


def split(text: str) -> list[str]:
    """The text cut at each outermost AND, or left whole if that takes more than a glance.

    This is many times faster than parsing, and lets texts share the work on their pieces.

    >>> split("x BETWEEN 1 AND 2 AND s = 'a and b'"), split("a AND b OR c")
    (['x BETWEEN 1 AND 2', "s = 'a and b'"], ['a AND b OR c'])
    """
    if len(text) > MAX_LENGTH:
        raise LimitError(
            f"The predicate {excerpt(text)} has {len(text):,} characters; "
            f"the limit is {MAX_LENGTH:,}."
        )
    pieces, start, depth, in_between = [], 0, 0, False
    for match in _LANDMARK.finditer(text):
        mark = match[0].lower()
        depth += _DEPTH_CHANGE.get(mark, 0)
        if mark in _NEEDS_PARSER or (mark == "or" and depth == 0):
            return [text]
        if depth == 0 and mark in ("and", "between"):
            if mark == "and" and not in_between:
                pieces.append(text[start : match.start()].strip())
                start = match.end()
            in_between = mark == "between"
    pieces.append(text[start:].strip())
    return pieces if all(pieces) else [text]


def conjuncts(text: str, table: Table) -> list[exp.Expr]:
    """The parts that must all hold, without the parentheses around them."""
    if text.lower().split() == ["all", "rows"]:
        return []
    found, pending = [], [_unchain(_parse(text, table))]
    while pending:
        node = without_parentheses(pending.pop())
        if isinstance(node, exp.And):
            pending += [node.right, node.left]
        elif not (isinstance(node, exp.Boolean) and node.this):
            found.append(node)
    return found


def without_parentheses(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.Paren):
        node = node.this
    return node


def is_missing_test(node: exp.Expr) -> bool:
    """Whether this is the prose `x is missing`, in which SQLGlot takes the word for a column."""
    word = node.expression if isinstance(node, exp.Is) else None
    return isinstance(word, exp.Column) and word.name.lower() == "missing"


def to_sql(node: exp.Expr) -> str:
    return node.sql(DUCKDB, comments=False, normalize_functions="lower")


def excerpt(text: str, most: int = 60) -> str:
    """The start of a text, on one line, for a message."""
    line = " ".join(text.split()).encode(errors="replace").decode()
    return f"`{line[:most]}...`" if len(line) > most else f"`{line}`"


def _parse(text: str, table: Table) -> exp.Expr:
    # Without a word in front, a column such as `call` would be read as the start of a command.
    clause = f"WHERE {text}"
    try:
        tokens = DUCKDB.tokenize(clause)[1:]
    except TokenError:
        raise PredicateError("a quote or comment is not closed.") from None
    words = [clause[token.start : token.end + 1].lower() for token in tokens]
    if re.search("[\ud800-\udfff]", text):
        raise PredicateError("it is not valid Unicode.")
    if not words:
        raise PredicateError("it is empty. For every row, write TRUE.")
    if ";" in words:
        raise PredicateError("a predicate is one expression, so it cannot hold a semicolon.")
    if max(accumulate(_DEPTH_CHANGE.get(word, 0) for word in words)) > MAX_NESTING:
        raise LimitError(f"The predicate {excerpt(text)} nests more than {MAX_NESTING} brackets.")
    _mark_columns(tokens, words, table)
    for token in tokens:
        # This keeps calls as they were written. SQLGlot would translate some into others.
        token.comments = [exp.SQLGLOT_ANONYMOUS] if token.token_type is TokenType.R_PAREN else []
    # SQLGlot backtracks, and on `ARRAY[ARRAY[...` its work doubles with each level.
    parser = DUCKDB.parser(max_nodes=5000 + 4 * len(tokens))
    try:
        (tree,) = parser.parse_into(exp.Condition, tokens, clause)
    except ParseError as error:
        fault = error.errors[0]
        if fault["description"].startswith("Maximum"):  # of nodes, or of recursion
            raise RecursionError from None
        raise PredicateError(f"syntax error near {excerpt(fault['highlight'])}.") from None
    if tree is None:
        raise PredicateError(f"syntax error near {excerpt(words[0])}.")
    return tree


def _mark_columns(tokens: list[Token], words: list[str], table: Table) -> None:
    """Read a bare word such as `order` as a column if it names one and stands where one would."""
    names = {name.lower() for name in table.types if name.isidentifier()} - RESERVED_WORDS
    neighbours = zip(["", *words[:-1]], words, [*words[1:], ""], strict=True)
    for token, (before, word, after) in zip(tokens, neighbours, strict=True):
        if word in names and before in _BEFORE_COLUMN and after in _AFTER_COLUMN:
            token.token_type = TokenType.IDENTIFIER


def _unchain(tree: exp.Expr) -> exp.Expr:
    """The tree with each prose range, `5 < x <= 20`, spelt as two comparisons."""
    root = exp.Paren(this=tree)
    for upper in list(root.find_all(exp.LT, exp.LTE)):
        lower = upper.this
        if isinstance(lower, exp.LT | exp.LTE) and not isinstance(lower.this, exp.Predicate):
            second = type(upper)(this=lower.expression.copy(), expression=upper.expression)
            upper.replace(exp.Paren(this=exp.And(this=lower, expression=second)))
    return root
