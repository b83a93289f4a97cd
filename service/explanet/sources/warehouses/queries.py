"""A user's query, made ready to run. The read-only transaction is what keeps it from writing."""

from sqlglot import Dialect, TokenType, tokenize
from sqlglot.errors import TokenError

from explanet.model.errors import SourceError

LABEL = "the query"

_DIALECTS = {"postgresql": "postgres", "mssql": "tsql", "mariadb": "mysql"}
_STARTS = (TokenType.SELECT, TokenType.WITH, TokenType.VALUES, TokenType.TABLE, TokenType.L_PAREN)


def one_select(query: str, backend: str) -> str:
    """The query without a final semicolon or comment, so that it can be a subquery.

    >>> one_select("SELECT ';' AS mark; -- done", "postgresql")
    "SELECT ';' AS mark"
    """
    dialect = _DIALECTS.get(backend, backend)
    try:
        tokens = tokenize(query, dialect if Dialect.get(dialect) else None)
    except TokenError:
        raise SourceError("--query has a quote or a comment that never closes.") from None
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        tokens.pop()
    kinds = [token.token_type for token in tokens]
    if not kinds or kinds[0] not in _STARTS or TokenType.SEMICOLON in kinds or "\0" in query:
        raise SourceError("--query must be one SELECT statement.")
    return query[: tokens[-1].end + 1]
