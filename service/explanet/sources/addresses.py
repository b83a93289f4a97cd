"""Database URLs as users write them: placeholders, passwords, and the form that is stored."""

import glob
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote, unquote_plus

from explanet.model.errors import ExplanetError, OptionError, SourceError

_PLACEHOLDER = re.compile(r"\$\{([A-Za-z_]\w*)\}")
# Split where SQLAlchemy splits, so that both take the same text for the password.
_URL = re.compile(
    r"(?P<scheme>[\w+]+)://(?:(?P<user>[^:/]*)(?::(?P<password>[^@]*))?@)?"
    r"(?P<host>[^/?]*)(?P<path>[^?]*)(?:\?(?P<parameters>.*))?",
    re.DOTALL,
)
_HOST = re.compile(r"(\[[^]]*\]|[^:;=\s]*)(:\d+)?")
_FILE_SCHEME = re.compile(r"(https?|s?ftps?|s3[an]?|r2|gc?s|az|azure|abfss?|hdfs|hf|file)://", re.I)
_ANY_ADDRESS = re.compile(r"\w://|\b(password|pwd)\s*=|^[^/\\:]+:[^\\].*@", re.IGNORECASE)
# A parameter of the URL, or of an ODBC string inside one. `passfile` and `sslkey` name files.
_SECRET_NAME = re.compile(
    r"(password\d?|passwd|passphrase|passcode|pwd|pass|secret|token|(api|access|private)_?key"
    r"|credentials(_base64|_info)?)\s*$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Address:
    """A database URL with its placeholders filled in. Only `name` may be shown."""

    name: str
    url: str = field(repr=False)

    def without_secrets(self, message: str) -> str:
        secrets = [*_secrets(_split(self.url)), os.environ.get("PGPASSWORD", "")]
        spellings = {form for text in secrets if text for form in (text, quote(text, safe=""))}
        for spelling in sorted(spellings, key=len, reverse=True):
            message = re.sub(rf"(?<![^\W_]){re.escape(spelling)}(?![^\W_])", "***", message)
        return message


def is_database_url(text: str) -> bool:
    """Whether the text is a SQLAlchemy URL, or a placeholder for a whole one."""
    is_url = _URL.fullmatch(text) and not _FILE_SCHEME.match(text)
    return bool(is_url or _PLACEHOLDER.fullmatch(text))


def refuse_address(path: str) -> None:
    """Stop at any other URL or connection string, without repeating it: it may hold a password."""
    if _ANY_ADDRESS.search(path) and not os.path.lexists(path):
        raise SourceError(
            "The address is neither a local path nor a SQLAlchemy URL such as "
            "postgresql://user@host/database. A file on the web or in a bucket has to be "
            "downloaded first."
        )


def storable(address: str) -> str:
    """The address in a form that holds no password and means the same in any folder.

    >>> storable("postgresql://me:${DB_PASSWORD}@db/shop")
    'postgresql://me:${DB_PASSWORD}@db/shop'
    """
    if not is_database_url(address):
        refuse_address(address)
        return _absolute_path(address)
    if _PLACEHOLDER.fullmatch(address):
        return address
    parts = _split(address)
    if any(_PLACEHOLDER.sub("", secret) for secret in _secrets(parts)):
        raise OptionError(
            "The URL holds a password, and explanet stores none. Put a placeholder such as "
            "${DB_PASSWORD} in its place (in single quotes in a shell) and set that environment "
            "variable, or leave the password to PGPASSWORD or ~/.pgpass."
        )
    return _absolute_sqlite_url(parts) if parts["scheme"].startswith("sqlite") else address


def resolve(url: str, error: type[ExplanetError]) -> Address:
    """Fill in `${VARIABLE}` from the environment. A value may hold any character."""
    if missing := [name for name in _PLACEHOLDER.findall(url) if name not in os.environ]:
        raise error(f"The URL needs the environment variable {missing[0]}, which is not set.")
    if whole := _PLACEHOLDER.fullmatch(url):
        url = os.environ[whole[1]]
    if not _URL.fullmatch(url) or _FILE_SCHEME.match(url):
        raise error("The address is not a SQLAlchemy URL such as postgresql://user@host/database.")
    parts = _split(url)

    def filled(placeholder: re.Match[str]) -> str:
        value = os.environ[placeholder[1]]
        is_host = parts.start("host") <= placeholder.start() < parts.end("host")
        return quote(os.fsencode(value), safe=":[]" if is_host else "")

    user = f"{parts['user']}@" if parts["user"] else ""
    name = f"{parts['scheme']}://{user}{parts['host']}{parts['path']}"
    return Address(name, url if whole else _PLACEHOLDER.sub(filled, url))


def _split(url: str) -> re.Match[str]:
    parts = _URL.fullmatch(url)
    assert parts
    # In both cases a part of the password would pass for the host, which messages show.
    if parts["password"] is not None and "@" in url[parts.start("host") :]:
        raise OptionError(
            "The URL has a second @ after its password. Write it as %40, or put a placeholder "
            "such as ${DB_PASSWORD} in the password's place."
        )
    if not _HOST.fullmatch(_PLACEHOLDER.sub("0", parts["host"])):
        raise OptionError("The URL is not of the form dialect://user@host:port/database.")
    return parts


def _secrets(parts: re.Match[str]) -> list[str]:
    found = [unquote(parts["password"] or "")]
    for parameter in (parts["parameters"] or "").split("&"):
        name, _, value = unquote_plus(parameter).partition("=")
        nested = [setting.partition("=")[::2] for setting in value.split(";")]
        for key, text in [(name, value), *nested]:
            if _SECRET_NAME.search(key):
                found.append(text[1:-1] if text[:1] + text[-1:] == "{}" else text)
    return found


def _absolute_path(path: str) -> str:
    place = Path(os.path.expanduser(path))  # noqa: PTH111 (Path raises for a name like ~$a.xlsx)
    if not path or "\0" in path:
        raise SourceError(f"The source {path!r} is not a path.")
    is_glob = glob.escape(path) != path and not os.path.lexists(place)
    # Links stay, since their owner may point them at newer data.
    return str(Path(glob.escape(str(Path.cwd())) if is_glob else Path.cwd()) / place)


def _absolute_sqlite_url(parts: re.Match[str]) -> str:
    path = parts["path"][1:].removeprefix("file:")
    if path in ("", ":memory:"):
        raise OptionError("The SQLite URL names no file. Write it as sqlite:///shop.sqlite.")
    if _PLACEHOLDER.match(path) or Path(unquote(path)).is_absolute():
        return parts.string
    start = parts.end("path") - len(path)
    folder = quote(str(Path.cwd()))
    if parts["path"].startswith("/file:"):  # SQLAlchemy decodes it once, and SQLite again.
        folder = quote(folder)
    return f"{parts.string[:start]}{folder}/{parts.string[start:]}"
