"""Many rows by `executemany`, several times cheaper than the ORM. For browsing and restoring.

Values must already be in the database's own form: see `moment` and `as_json`.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import chain

from django.db import connection
from django.db.models import Model
from pydantic_core import to_json

ROWS_IN_A_STATEMENT = 25


def as_json(value: object) -> str:
    return to_json(value).decode()


def moment(at: datetime) -> object:
    return moments([at])[0]


def moments(times: Iterable[datetime]) -> list[object]:
    return list(map(connection.ops.adapt_datetimefield_value, times))


def insert(
    model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[object]], *, or_ignore: bool = False
) -> None:
    names, places = ", ".join(map(connection.ops.quote_name, columns)), ", ".join(["%s"] * len(columns))
    conflicts = " ON CONFLICT DO NOTHING" if or_ignore else ""
    whole = len(rows) - len(rows) % ROWS_IN_A_STATEMENT
    for size, part in ((ROWS_IN_A_STATEMENT, rows[:whole]), (1, rows[whole:])):
        values = ", ".join([f"({places})"] * size)
        groups = [
            list(chain.from_iterable(part[start : start + size])) for start in range(0, len(part), size)
        ]
        _execute(f"INSERT INTO {model._meta.db_table} ({names}) VALUES {values}{conflicts}", groups)


def update(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Each row holds the new values, then the primary key."""
    changes = ", ".join(f"{connection.ops.quote_name(column)} = %s" for column in columns)
    _execute(f"UPDATE {model._meta.db_table} SET {changes} WHERE {model._meta.pk.column} = %s", rows)


def _execute(sql: str, rows: Sequence[Sequence[object]]) -> None:
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(sql, rows)  # type: ignore[arg-type]
