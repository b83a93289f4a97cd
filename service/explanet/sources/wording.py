"""Pieces of the readers' notes and errors."""

from collections.abc import Sequence

from explanet.model.errors import listing


def excerpt(text: str, most: int = 40) -> str:
    r"""The start of a user's text, fit for a message of one line.

    >>> excerpt("two\nlines of text", most=9)
    'two lines...'
    """
    shown = "".join(character if character.isprintable() else " " for character in text[:most])
    return shown + "..." * (len(text) > most)


def about_columns(names: Sequence[str], remark: str) -> str:
    """A note on some columns.

    >>> about_columns(["a", "b"], "read with a decimal comma")
    'Columns "a", "b": read with a decimal comma.'
    """
    return f"Column{'s' * (len(names) > 1)} {listing(map(excerpt, names), most=5)}: {remark}."
