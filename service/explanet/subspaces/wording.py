"""An answer about a row in plain words: its values against typical ones."""

from collections.abc import Iterable, Mapping
from math import ceil
from typing import Any

_RARE = 0.05


def aspect_words(
    aspect: Mapping[str, Any], as_low: Iterable[float], as_high: Iterable[float]
) -> str:
    """Says which values are far out, or that only their combination is.

    `as_low` and `as_high` are, per column, the shares of rows at or beyond the row's value.

    >>> aspect_words(dict(columns=["age"], values=[97], typical=[41]), [0.99], [0.014])
    'age = 97 (typically 41; in the top 2%)'
    """
    tails = list(map(_tail, as_low, as_high))
    figures = zip(aspect["columns"], aspect["values"], aspect["typical"], tails, strict=True)
    parts = []
    for name, value, median, tail in figures:
        own, typical = _told_apart(value, median)
        parts.append(f"{name} = {own} (typically {typical}{tail})")
    only_together = (
        len(parts) > 1
        and not any(tails)
        and aspect["rank"] + aspect["ties"] <= _RARE * aspect["compared"]
    )
    return " with ".join(parts) + (": not extreme apart, rare together" if only_together else "")


def contrast_words(contrast: Mapping[str, Any]) -> str:
    figures = map(
        _told_apart, contrast["values"], contrast["typical_like"], contrast["typical_unlike"]
    )
    return " with ".join(
        f"{name} = {own} (typically {like} against {unlike})"
        for name, (own, like, unlike) in zip(contrast["columns"], figures, strict=True)
    )


def _told_apart(*values: float) -> list[str]:
    """Four digits each, or as many more as show that the values differ.

    >>> _told_apart(40.7128, 40.7141), _told_apart(123456.7, 0.0)
    (['40.713', '40.714'], ['123,457', '0'])
    """
    for digits in range(4, 13):
        if len({f"{value:.{digits}g}" for value in values}) == len(set(values)):
            break
    else:
        digits = 4  # They differ by rounding errors only.
    return [
        f"{value:,.0f}" if 10**digits - 1 < abs(value) < 1e15 else f"{value:z.{digits}g}"
        for value in values
    ]


def _tail(as_low: float, as_high: float) -> str:
    share, side = min((as_low, "bottom"), (as_high, "top"))
    percent = max(ceil(round(100 * share, 9)), 1)
    return f"; in the {side} {percent}%" if percent <= 100 * _RARE else ""
