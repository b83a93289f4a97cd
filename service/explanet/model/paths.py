"""Paths as users give them."""

import os
from pathlib import Path

from explanet.model.errors import OptionError

PathLike = str | os.PathLike[str]


def resolved(path: PathLike) -> Path:
    """The absolute path, once it is known that the file system can look it up."""
    try:
        file = Path(path).expanduser().resolve()
        file.exists()
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise OptionError(f"{path!s:.200} is no usable path: {error!s:.100}") from None
    return file
