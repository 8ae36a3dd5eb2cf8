"""The data folder's `.env`. Any line may hold a secret, so none is ever quoted. Free of Django's settings."""

import io
import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from dotenv.parser import Binding, parse_stream

from .decoding import decode

logger = logging.getLogger(__name__)
_NAME = re.compile(r"\w+", re.ASCII)
_ADDRESS = re.compile(r'(?:export )?(\w+)=("[^"\n]*" *<[^<>\s]+>)', re.ASCII)
"""Mail's `"Name" <address>`, which is no quoted value."""


def read(path: Path) -> dict[str, str]:
    """Its settings, if it exists. A line that is no setting is left out, with a warning."""
    try:
        data = path.read_bytes()
    except (FileNotFoundError, IsADirectoryError):  # Docker makes a folder where a mounted file is missing
        return {}
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot read {path}: {error.strerror}.") from None
    found = {}
    for statement in _statements(data):
        name, value = statement.key, statement.value
        if statement.error and (address := _ADDRESS.fullmatch(statement.original.string.strip())):
            found[address[1]] = address[2]
        elif name and _NAME.fullmatch(name) and value is not None and "\0" not in value:
            found[name] = value
        elif name or statement.error:
            logger.warning(
                "%s, %s: left out. Write NAME=value, and close any quote.", path, _lines(statement)
            )
    return found


def rewritten(data: bytes, changes: Mapping[str, str | None]) -> bytes:
    """With new values for those of these settings that have one. None turns a setting into a comment."""
    parts = []
    for statement in _statements(data):
        text = statement.original.string
        if statement.key and statement.value and statement.key in changes:
            value = changes[statement.key]
            text = re.sub(r"(?m)^(?=.)", "# ", text) if value is None else f"{statement.key}={value}\n"
        parts.append(text)
    return "".join(parts).encode()


def _statements(data: bytes) -> Iterator[Binding]:
    return parse_stream(io.StringIO(decode(data).text, newline=None))


def _lines(statement: Binding) -> str:
    """The parser counts the empty lines above a statement as part of it."""
    text, start = statement.original
    last = start + text.rstrip().count("\n")
    first = last - text.strip().count("\n")
    return f"line {first}" if first == last else f"lines {first} to {last}"
