"""From JSON to entries: one object, a list of them, or an object that holds such a list."""

import json
from collections.abc import Iterator
from typing import Any

from .entry import Entry, key, quoted
from .refusals import fault, too_large, unreadable

MAX_CONTAINERS = 1_000_000
_LISTS = {"personas", "agents", "characters", "seeds", "users", "profiles", "items"}


def entries(text: str, unread: list[tuple[str, Any]]) -> Iterator[Entry]:
    """What stands beside a list of personas is added to `unread`."""
    document = _load(text)
    if isinstance(document, dict):
        lists = [value for name, value in document.items() if key(name) in _LISTS and isinstance(value, list)]
        is_list = len(lists) == 1 and all(isinstance(value, dict) for value in lists[0])
        if not is_list or (not lists[0] and "name" in document):
            yield Entry(document, "The persona")
            return
        beside = {name: value for name, value in document.items() if value is not lists[0]}
        unread.extend(Entry(beside, "").unread())
        document = lists[0]
    if not isinstance(document, list):
        raise unreadable("its JSON is neither an object nor a list")
    for number, value in enumerate(document, 1):
        if not isinstance(value, dict):
            raise fault(f"Persona {number}", "", f"give an object, not {quoted(value)}")
        yield Entry(value, f"Persona {number}")


def _load(text: str) -> Any:
    if text.count("{") + text.count("[") > MAX_CONTAINERS:
        raise too_large(f"has more than {MAX_CONTAINERS:,} objects and lists")
    try:
        return json.loads(text, strict=False)
    except RecursionError:
        raise unreadable("its JSON is nested too deeply") from None
    except json.JSONDecodeError as error:
        where = f"at line {error.lineno}, column {error.colno}"
        raise unreadable(f"its JSON is damaged {where}: {_cause(text, error)}") from None
    except ValueError:
        raise unreadable("its JSON holds a number with too many digits") from None


def _cause(text: str, error: json.JSONDecodeError) -> str:
    before, after = text[: error.pos].rstrip()[-1:], text[error.pos :].lstrip()[:2]
    if after in ("//", "/*"):
        return "JSON allows no comments"
    if (before == "," and after[:1] in ("]", "}")) or "trailing comma" in error.msg:
        return "remove the comma after the last item"
    if after[:1] in ("“", "”", "'"):
        return 'JSON needs straight double quotes (")'
    if error.msg == "Extra data":
        return "several personas must be in one list, between [ and ]"
    return error.msg.removesuffix(" at").lower() if after else "it is cut off before its end"
