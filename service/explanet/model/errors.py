"""The errors that explanet raises. Each says what is wrong, where, and how to fix it."""

from collections.abc import Iterable
from difflib import get_close_matches


class ExplanetError(Exception):
    """Base class of every error that explanet raises on purpose."""


class SourceError(ExplanetError):
    """The source cannot be read, or can be read in more than one way."""


class ColumnError(ExplanetError):
    """A column is missing, or cannot serve as asked."""


class PredicateError(ExplanetError):
    """A predicate cannot be parsed or run."""


class OptionError(ExplanetError):
    """An option is unknown or out of range."""


class LimitError(ExplanetError):
    """The job is past one of the stated limits."""


class ResultError(ExplanetError):
    """A result cannot be read, written or queried as asked."""


class WorkspaceError(ExplanetError):
    """The workspace cannot do as asked."""


class NotFoundError(WorkspaceError):
    """There is no such analysis, result, job or token."""


class BusyError(WorkspaceError):
    """The analysis is being refreshed, or the server has no room for more work."""


class RefreshError(WorkspaceError):
    """A refresh failed. The last good result stands."""


class PublishError(WorkspaceError):
    """The tables cannot be written to the user's database."""


class AccessError(ExplanetError):
    """A token is missing, wrong or expired, or does not allow the request."""


class ServiceError(ExplanetError):
    """The server cannot be started or reached, or does not answer in time."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists the first few.

    >>> did_you_mean("retuned", ["price", "returned"])
    'Did you mean "returned"?'
    """
    by_folded = {candidate.casefold(): candidate for candidate in known}
    if nearest := get_close_matches(name.casefold(), by_folded, n=1):
        return f'Did you mean "{by_folded[nearest[0]]}"?'
    return f"Choose from {listing(by_folded.values())}."


def listing(values: Iterable[object], most: int = 8) -> str:
    """The first values in quotes, and a count of the rest.

    >>> listing("abc", most=2)
    '"a", "b" and 1 more'
    """
    quoted = [f'"{value}"' for value in values]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def counted(count: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_line(error: Exception) -> str:
    """A library's message without the excerpts and hints that follow it."""
    return str(error).strip().partition("\n")[0]
