"""One JSON object or table row, whose fields answer to their names however these are spelt."""

import ast
import json
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from runtime.refusals import Refusal
from runtime.validation import storable

from .refusals import fault
from .secrets import redact

MAX_LIST_LENGTH = 130_000
_ASIDE = re.compile(r"[(\[].*?[)\]]|[\W_]")
_NUMBER = re.compile(r"[+-]?(\d{1,20}([.,]\d{0,30})?|[.,]\d{1,30})(e[+-]?\d{1,2})?")
_NOTHING = {"n/a", "na", "null", "none", "-", "–", "—"}
_SWITCHES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def key(label: str) -> str:
    """The same for `Seed ID`, `seed_id`, `seedId` and `Seed id (optional)`."""
    return _key(label[:100])


@lru_cache(maxsize=4096)
def _key(label: str) -> str:
    return _ASIDE.sub("", unicodedata.normalize("NFKC", label).casefold())


def quoted(value: object) -> str:
    """A short form of what a file holds, to show in a message."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    return f"“{brief(str(value))}”"


def brief(text: str) -> str:
    text = "".join(filter(str.isprintable, " ".join(redact(text[:1000]).split())))
    return text if len(text) <= 50 else f"{text[:49]}…"


class Entry:
    """Each getter takes the names that a field may have, and reads the first that holds something."""

    def __init__(self, fields: Mapping[str, Any], place: str, path: str = "") -> None:
        self.place, self._path = place, path
        self._fields: dict[str, tuple[str, Any]] = {}
        self._shadowed: list[tuple[str, Any]] = []
        """Fields that nobody can ask for, as a later one has their name in another spelling."""
        for label, value in fields.items():
            earlier = self._fields.get(name := key(label))
            if earlier and _holds(earlier[1]):
                if not _holds(value):
                    continue
                if earlier[1] != value:
                    self._shadowed.append(earlier)
            self._fields[name] = label, value
        self._read: set[str] = set()
        self._parts: dict[str, list[Entry]] = {}

    def has(self, *names: str) -> bool:
        return any(key(name) in self._fields for name in names)

    def keys(self) -> list[str]:
        return list(self._fields)

    def peek(self, name: str) -> Any:
        """Without counting it as used."""
        return self._fields.get(key(name), ("", None))[1]

    def label(self, *names: str) -> str:
        """The field's name as the file spells it."""
        found = self._find(names) or next((key(name) for name in names if self.has(name)), "")
        return self._path + (self._fields[found][0].strip()[:60] if found else names[0])

    def fault(self, names: tuple[str, ...], problem: str) -> Refusal:
        return fault(self.place, brief(self.label(*names)), problem)

    def raw(self, *names: str) -> Any:
        if not (found := self._find(names)):
            return None
        self._read.add(found)
        return self._fields[found][1]

    def text(self, *names: str) -> str:
        """A list of texts counts as its lines."""
        value = self.raw(*names)
        return "\n".join(self._texts(names, value if isinstance(value, list) else [value]))

    def texts(self, *names: str, separators: str = "\n") -> list[str]:
        """From a list, a list written out as JSON or Python would, or a text with separators."""
        value = self.raw(*names)
        if isinstance(value, str):
            listed = _written_list(value.strip())
            value = re.split(f"[{separators}]", value) if listed is None else listed
        return self._texts(names, value if isinstance(value, list) else [value])

    def number(self, *names: str) -> float | None:
        """With a decimal point or a decimal comma. The caller sees to any per cent sign."""
        if (value := self.raw(*names)) is None:
            return None
        text = "" if isinstance(value, dict | list) else unicodedata.normalize("NFKC", str(value)[:100])
        if (text := text.strip().lower()) in _NOTHING:
            return None
        digits = text.removesuffix("%").strip().replace("−", "-")
        if not _NUMBER.fullmatch(digits) or not math.isfinite(number := float(digits.replace(",", "."))):
            raise self.fault(names, f"give a number, not {quoted(value)}")
        return number

    def whole(self, *names: str) -> int | None:
        if (number := self.number(*names)) is not None and not number.is_integer():
            raise self.fault(names, f"give a whole number, not {number:g}")
        return None if number is None else int(number)

    def switch(self, *names: str) -> bool | None:
        if (value := self.raw(*names)) is None:
            return None
        if isinstance(value, dict | list) or (word := str(value).strip().lower()) not in _SWITCHES:
            raise self.fault(names, f"give true or false, not {quoted(value)}")
        return _SWITCHES[word]

    def part(self, *names: str) -> "Entry":
        """An object within this one, which is empty if there is none."""
        if not (found := self._find(names)):
            return Entry({}, self.place, f"{self.label(*names)}.")
        if not isinstance(value := self.raw(*names), dict):
            raise self.fault(names, f"give an object, not {quoted(value)}")
        if found not in self._parts:
            self._parts[found] = [Entry(value, self.place, f"{self.label(*names)}.")]
        return self._parts[found][0]

    def parts(self, *names: str, most: int) -> list["Entry"]:
        values = self.raw(*names) or []
        if not isinstance(values, list) or not all(isinstance(value, dict) for value in values):
            raise self.fault(names, "give a list of objects")
        if len(values) > most:
            raise self.fault(names, f"at most {most}, and there are {len(values)}")
        parts = [Entry(value, self.place, f"{self.label(*names)}.") for value in values]
        self._parts[self._find(names)] = parts
        return parts

    def unread(self) -> Iterator[tuple[str, Any]]:
        """Each field that holds something and that no getter has read, with its value."""
        for name, (label, value) in self._fields.items():
            if name and name not in self._read and _holds(value):
                yield self._path + label.strip()[:100], value
        for label, value in self._shadowed:
            yield self._path + label.strip()[:100], value
        for parts in self._parts.values():
            for part in parts:
                yield from part.unread()

    def _find(self, names: tuple[str, ...]) -> str:
        for name in map(key, names):
            if name in self._fields and _holds(self._fields[name][1]):
                return name
        return ""

    def _texts(self, names: tuple[str, ...], values: list[Any]) -> list[str]:
        if odd := [value for value in values if isinstance(value, dict | list | bool)]:
            raise self.fault(names, f"give text, not {quoted(odd[0])}")
        return [text for value in values if value is not None and (text := tidy(str(value)))]


def tidy(text: str) -> str:
    return redact(unicodedata.normalize("NFC", storable(text))).replace("\r", "\n")


def _holds(value: object) -> bool:
    return bool(value.strip()) if isinstance(value, str) else value not in (None, [], {})


def _written_list(text: str) -> list[Any] | None:
    if text.startswith("[") and text.endswith("]") and len(text) <= MAX_LIST_LENGTH:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                if isinstance(listed := parse(text), list):
                    return listed
    return None
