"""The text of a file."""

import gzip
import zlib
from pathlib import Path

from explanet.model.errors import SourceError

_TRY_ENCODING = "such as --encoding cp1252 (Windows) or --encoding utf-16 (Excel's Unicode text)"


def read_text(file: Path, encoding: str | None) -> str:
    """The file's text, with every kind of line end as a line feed."""
    encoding = "utf-8" if encoding is None else encoding
    opener = gzip.open if file.suffix.lower() == ".gz" else open
    try:
        with opener(file, "rt", encoding=encoding) as stream:
            text: str = stream.read().removeprefix("\ufeff")
    except LookupError as error:
        raise SourceError(f'Unknown encoding "{encoding}". Name one {_TRY_ENCODING}.') from error
    except UnicodeError as error:
        raise SourceError(
            f"{file} is not {encoding} text. Name its encoding, {_TRY_ENCODING}."
        ) from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise SourceError(f"{file} is not a whole gzip file: {error}.") from error
    if not text.lstrip(" \n\t,;|"):
        raise SourceError(f"{file} is empty.")
    if "\0" in text[:1000].partition("\n")[0]:
        raise SourceError(
            f"{file} has NUL characters in its first line. It is not text, or needs --encoding "
            "utf-16-le or utf-16-be."
        )
    return text
