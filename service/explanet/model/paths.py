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


def shipped(folder: str) -> Path:
    """`sql` or `migrations`, which lie in the package once it is built and beside it before."""
    package = Path(__file__).parents[1]
    return package / folder if (package / folder).is_dir() else package.parents[1] / folder


def sync(path: Path) -> None:
    """Wait until a file, or the list of a folder's files, is on disk."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
