"""An answer about a row in plain words: its values against typical ones."""

from collections.abc import Mapping
from typing import Any

_FAR_OUT = 0.05


def aspect_words(aspect: Mapping[str, Any]) -> str:
    """Says which values are far out, or that only their combination is.

    >>> aspect_words(dict(columns=["age"], values=[97], typical=[41], quantiles=[0.99], z=-3))
    'age = 97 (typically 41; in the top 1%)'
    """
    figures = zip(
        *(aspect[name] for name in ("columns", "values", "typical", "quantiles")), strict=True
    )
    parts = [
        f"{name} = {_short(value)} (typically {_short(typical)}{_tail(at)})"
        for name, value, typical, at in figures
    ]
    only_together = len(parts) > 1 and aspect["z"] < -1 and not any(map(_tail, aspect["quantiles"]))
    return " with ".join(parts) + (": common apart, rare together" if only_together else "")


def contrast_words(contrast: Mapping[str, Any]) -> str:
    names = "columns", "values", "typical_like", "typical_unlike"
    return " with ".join(
        f"{name} = {_short(value)} (typically {_short(like)} against {_short(unlike)})"
        for name, value, like, unlike in zip(*(contrast[each] for each in names), strict=True)
    )


def _short(value: float) -> str:
    return f"{value:,.0f}" if 10_000 <= abs(value) < 1e15 else f"{value:z.4g}"


def _tail(quantile: float) -> str:
    beyond = min(quantile, 1 - quantile)
    side = "top" if quantile > 0.5 else "bottom"
    return f"; in the {side} {max(beyond, 0.01):.0%}" if beyond <= _FAR_OUT else ""
