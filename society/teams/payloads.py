"""The data that comes with a task or a message: a text, or anything else that JSON can hold."""

import json
from typing import Any

from runtime.validation import InvalidField, clean_text, storable

MAX_LENGTH = 20_000
MAX_NESTING = 20


def clean_payload(field: str, given: Any) -> Any:
    if given is None or isinstance(given, str):
        return clean_text(field, given or "", MAX_LENGTH, required=False) or None
    try:
        clean_text(field, text := json.dumps(given, ensure_ascii=False, allow_nan=False), MAX_LENGTH)
        return _storable(field, json.loads(text), MAX_NESTING)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidField(field, "give a text, or data that JSON can hold.") from error


def _storable(field: str, value: Any, room: int) -> Any:
    if room < 0:
        raise InvalidField(field, f"nest it at most {MAX_NESTING} deep.")
    if isinstance(value, dict):
        return {storable(key): _storable(field, each, room - 1) for key, each in value.items()}
    if isinstance(value, list):
        return [_storable(field, each, room - 1) for each in value]
    return storable(value) if isinstance(value, str) else value


def as_text(payload: Any) -> str:
    if payload is None:
        return ""
    return payload if isinstance(payload, str) else json.dumps(payload, ensure_ascii=False)
