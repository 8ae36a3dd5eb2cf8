"""Many rows by `executemany`, several times cheaper than the ORM. Only for what browsing writes.

Values must already be in the database's own form: see `moment` for times, and dump JSON to text.
"""

from collections.abc import Sequence
from datetime import datetime

from django.db import connection
from django.db.models import Model


def moment(at: datetime) -> object:
    return connection.ops.adapt_datetimefield_value(at)


def insert(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    names = ", ".join(map(connection.ops.quote_name, columns))
    _execute(
        f"INSERT INTO {model._meta.db_table} ({names}) VALUES ({', '.join(['%s'] * len(columns))})", rows
    )


def update(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Each row holds the new values, then the primary key."""
    changes = ", ".join(f"{connection.ops.quote_name(column)} = %s" for column in columns)
    _execute(f"UPDATE {model._meta.db_table} SET {changes} WHERE {model._meta.pk.column} = %s", rows)


def _execute(sql: str, rows: Sequence[Sequence[object]]) -> None:
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(sql, rows)  # type: ignore[arg-type]
