"""Many rows in plain SQL, several times cheaper than the ORM. For browsing and restoring.

Values are in the database's own form, both ways: see `moment`, `time_of` and `as_json`.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import chain
from typing import Any

from django.db import connection
from django.db.models import Model
from pydantic_core import to_json

ROWS_IN_A_STATEMENT = 25

Rows = Sequence[Sequence[object]]


def as_json(value: object) -> str:
    return to_json(value).decode()


def moment(at: datetime) -> object:
    return connection.ops.adapt_datetimefield_value(at)


def moments(times: Iterable[datetime]) -> list[object]:
    """They must be in UTC, as the clock's are."""
    if connection.vendor == "postgresql":
        return list(times)
    return [at.isoformat(" ").removesuffix("+00:00") for at in times]


def time_of(text: str) -> datetime:
    """From a column that was read with `CAST(… AS TEXT)`, which is cheaper than the driver's own parsing."""
    return datetime.fromisoformat(text if "+" in text else f"{text}+00:00")


def among(ids: Iterable[int]) -> str:
    """What follows `IN`."""
    return f"({','.join(map(int.__repr__, ids)) or 'NULL'})"


def select(sql: str, *values: Any, locking: bool = False) -> list[Any]:
    """With `locking`, nobody else can change the rows until the transaction ends."""
    with connection.cursor() as cursor:
        cursor.execute(f"{sql} FOR UPDATE" if locking and connection.vendor == "postgresql" else sql, values)
        return list(cursor.fetchall())


def insert(model: type[Model], columns: Sequence[str], rows: Rows, *, or_ignore: bool = False) -> None:
    if not rows:
        return
    table = f"{model._meta.db_table} ({', '.join(map(connection.ops.quote_name, columns))})"
    if connection.vendor == "postgresql" and not or_ignore and len(rows) > ROWS_IN_A_STATEMENT:
        with (
            connection.cursor() as cursor,
            connection.wrap_database_errors,
            cursor.copy(f"COPY {table} FROM STDIN") as copy,
        ):
            for row in rows:
                copy.write_row(row)
        return
    places, conflicts = ", ".join(["%s"] * len(columns)), " ON CONFLICT DO NOTHING" if or_ignore else ""
    # Else SQLite copies each page touched, to undo the statement; but an error undoes the transaction.
    verb = "INSERT OR FAIL" if connection.vendor == "sqlite" and connection.in_atomic_block else "INSERT"
    whole = len(rows) - len(rows) % ROWS_IN_A_STATEMENT
    for size, part in ((ROWS_IN_A_STATEMENT, rows[:whole]), (1, rows[whole:])):
        values = ", ".join([f"({places})"] * size)
        groups = [
            list(chain.from_iterable(part[start : start + size])) for start in range(0, len(part), size)
        ]
        _execute(f"{verb} INTO {table} VALUES {values}{conflicts}", groups)


def update(model: type[Model], columns: Sequence[str], rows: Rows) -> None:
    """Each row holds the new values, then the primary key, which no other row has."""
    if not rows:
        return
    table, key, quoted = model._meta.db_table, model._meta.pk.column, connection.ops.quote_name
    if connection.vendor != "postgresql":
        changes = ", ".join(f"{quoted(column)} = %s" for column in columns)
        _execute(f"UPDATE {table} SET {changes} WHERE {key} = %s", rows)
        return
    # One statement for all, with the rows as one JSON array.
    types = {field.column: field.cast_db_type(connection) for field in model._meta.concrete_fields}
    *values, pk = (
        f"decode(given ->> {place}, 'hex')"
        if types[name] == "bytea"
        else f"(given ->> {place})::{types[name]}"
        for place, name in enumerate([*columns, key])
    )
    changes = ", ".join(f"{quoted(column)} = {value}" for column, value in zip(columns, values, strict=True))
    sql = f"UPDATE {table} SET {changes} FROM jsonb_array_elements(%s::jsonb) given WHERE {key} = {pk}"
    with connection.cursor() as cursor:
        cursor.execute(sql, [to_json(rows, bytes_mode="hex").decode()])


def delete(model: type[Model], columns: Sequence[str], rows: Rows) -> None:
    """Whatever has the values of one of these rows."""
    matching = " AND ".join(f"{connection.ops.quote_name(column)} = %s" for column in columns)
    _execute(f"DELETE FROM {model._meta.db_table} WHERE {matching}", rows)


def _execute(sql: str, rows: Rows) -> None:
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(sql, rows)  # type: ignore[arg-type]
