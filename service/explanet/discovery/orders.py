"""Text levels that have an order of their own: scales in words, and bands of numbers."""

import re
from collections.abc import Sequence

_SCALES = (
    ("none", "very low", "low", "medium", "moderate", "high", "very high", "critical"),
    ("xxs", "xs", "s", "m", "l", "xl", "xxl"),
    ("small", "medium", "large"),
    ("very poor", "poor", "fair", "average", "good", "very good", "excellent"),
    ("never", "rarely", "sometimes", "often", "usually", "always"),
    ("strongly disagree", "disagree", "neutral", "agree", "strongly agree"),
    ("very dissatisfied", "dissatisfied", "neutral", "satisfied", "very satisfied"),
)
_NUMBER = r"\s*(\d+(?:\.\d+)?)\s*"
_BAND = re.compile(
    rf"(?:<=?|under){_NUMBER}|(?:>=?|over){_NUMBER}|{_NUMBER}(?:\+|(?:-|to){_NUMBER})"
)
_MOST_LEVELS = 50


def natural_order(levels: Sequence[object]) -> list[object] | None:
    """The levels from low to high, or None if they have no order.

    >>> natural_order(["High", "Low", "Medium"]), natural_order(["18-24", "25+", "<18"])
    (['Low', 'Medium', 'High'], ['<18', '18-24', '25+'])
    >>> natural_order(["1-100", "1-200", "2-100"]) is None
    True
    """
    if not 3 <= len(levels) <= _MOST_LEVELS:
        return None
    folded = {level: str(level).casefold() for level in levels}
    for scale in _SCALES:
        if set(folded.values()) <= set(scale):
            return sorted(levels, key=lambda level: scale.index(folded[level]))
    bands = {level: band for level, text in folded.items() if (band := _band(text))}
    in_order = sorted(bands, key=bands.__getitem__)
    ends = [end for level in in_order for end in bands[level]]
    return in_order if len(bands) == len(levels) and ends == sorted(ends) else None


def _band(text: str) -> tuple[float, float] | None:
    if not (match := _BAND.fullmatch(text)):
        return None
    below, above, start, stop = match.groups()
    return float(above or start or "-inf"), float(below or stop or "inf")
