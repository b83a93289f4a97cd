"""Numbers and users' text, made fit to show."""

import math

# No table has enough rows for a smaller share to be anything but rounding.
_DUST = 1e-11


def printable(text: str) -> str:
    r"""Text whose control characters are shown, so that no terminal acts on them.

    >>> print(printable("größe \x1b[31m"))
    größe \x1b[31m
    """
    return "".join(
        character if character.isprintable() else character.encode("unicode_escape").decode()
        for character in text
    )


def number(value: float | None, resolution: float | None = None) -> str:
    """Three significant digits, or as many as it takes to show differences of `resolution`.

    >>> number(0.012345), number(180796.06), number(273.1578, resolution=0.05), number(3e-9)
    ('0.0123', '180,796', '273.16', '3e-09')
    """
    if value is None:
        return "-"
    step = resolution or abs(value) / 100 or 1
    decimals = max(0, -math.floor(math.log10(step)))
    if decimals > 7 or abs(value) >= 1e15:
        digits = 3 if not value else max(3, math.ceil(math.log10(abs(value) / step)))
        return f"{value:.{digits}g}"
    return f"{value:z,.{decimals}f}"


def percent(share: float | None) -> str:
    """A share of one.

    >>> percent(0.26537), percent(0.00042), percent(1.0), percent(0.1 + 0.2 - 0.3)
    ('26.5%', '0.042%', '100%', '0%')
    """
    if share is None:
        return "-"
    if _DUST < abs(share) < 0.01:
        return f"{share * 100:.2g}%"
    return f"{share * 100:z.1f}".removesuffix(".0") + "%"
