"""The page's scripts, styles and libraries, as text to put inside one file."""

import re
import tomllib
from functools import cache
from pathlib import Path

STATIC = Path(__file__).parent / "static"

_IMPORT = re.compile(r'^import \{[\w\s,]*\} from "\./([\w-]+\.js)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def library_files() -> dict[str, str]:
    """Each library's file in `vendor`, in the order in which they must load."""
    return {
        name: each["file"] for name, each in tomllib.loads(_read("vendor/libraries.toml")).items()
    }


def style_files() -> list[str]:
    return sorted(file.name for file in (STATIC / "styles").glob("*.css"))


def library(name: str) -> str:
    """A library's build, after the licence that has to travel with it."""
    return f"/*\n{_read(f'vendor/{name}.LICENSE')}*/\n{_read(f'vendor/{library_files()[name]}')}"


def styles() -> str:
    return "\n".join(_read(f"styles/{name}") for name in style_files())


def bundle(entry: str) -> str:
    """A script and all that it imports, as one module, since a lone file can import nothing.

    The scripts then share one scope, so their top-level names must differ.
    """
    parts: dict[str, str] = {}

    def add(name: str) -> None:
        text = _read(f"scripts/{name}")
        for imported in _IMPORT.findall(text):
            if imported not in parts:
                add(imported)
        parts[name] = _EXPORT.sub("", _IMPORT.sub("", text))

    add(entry)
    return "\n".join(parts.values())


@cache
def _read(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")
