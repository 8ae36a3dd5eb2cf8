"""Rows as JSON Lines, in a form that no database owns."""

import io
import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from datetime import date
from itertools import islice
from typing import IO, Any

from django.apps.registry import Apps
from django.db import DEFAULT_DB_ALIAS, connections, models

from runtime import bulk

BATCH = 2000


def all_in(apps: Apps) -> list[type[models.Model]]:
    return [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]


def _plain(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return b64encode(value).decode()
    return value.isoformat() if isinstance(value, date) else str(value)


def dump(model: type[models.Model], file: IO[bytes]) -> Iterator[int]:
    """A line of column names, then a line for each row. Yields how many more rows are written."""
    fields, encode = model._meta.local_concrete_fields, json.JSONEncoder(default=_plain).encode
    file.write(f"{encode([field.column for field in fields])}\n".encode())
    rows = (
        model._base_manager.order_by("pk").values_list(*(field.attname for field in fields)).iterator(BATCH)
    )
    while batch := list(islice(rows, BATCH)):
        file.write("".join(f"{encode(row)}\n" for row in batch).encode())
        yield len(batch)


def load(model: type[models.Model], file: IO[bytes]) -> Iterator[int]:
    """Yields how many more rows are stored."""
    lines = io.TextIOWrapper(file, "utf-8")
    columns, fields = json.loads(lines.readline()), {f.column: f for f in model._meta.local_concrete_fields}
    readers = [(place, read) for place, name in enumerate(columns) if (read := _reader(fields[name]))]
    while batch := [json.loads(line) for line in islice(lines, BATCH)]:
        for row in batch:
            for place, read in readers:
                row[place] = read(row[place])
        bulk.insert(model, columns, batch)
        yield len(batch)


def _reader(field: Any) -> Callable[[Any], object] | None:
    """What turns a value of this field into the database's own form, if it is not that already."""
    if isinstance(field, models.BinaryField):
        return lambda value: None if value is None else b64decode(value)
    if isinstance(field, models.JSONField):
        return lambda value: None if value is None and field.null else json.dumps(value)
    if isinstance(field, models.DateField | models.DecimalField | models.UUIDField):
        database = connections[DEFAULT_DB_ALIAS]
        return lambda value: field.get_db_prep_save(field.to_python(value), database)
    return None
