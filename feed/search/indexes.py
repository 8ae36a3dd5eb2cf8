"""The words of posts and stimuli, each in a table of their own: FTS5 on SQLite, GIN on PostgreSQL.

Nothing private enters. A hidden post stays, so whoever asks must still say which rows may be seen.
"""

from collections.abc import Iterable
from typing import Any, TypeVar

from django.db import connection
from django.db.models import F, Func, IntegerField, QuerySet
from django.db.models.expressions import RawSQL

from feed.models import Post, Stimulus

from . import terms

Row = TypeVar("Row", Post, Stimulus)

NEWEST_MATCHES = 200
NEWEST_ROWS = 5000
BATCH = 2000
_FIELDS: dict[type[Post | Stimulus], tuple[str, ...]] = {
    Post: ("text",),
    Stimulus: ("title", "body", "source_name"),
}


def index(*rows: Post | Stimulus) -> None:
    """Call when their text is stored or erased."""
    for model, fields in _FIELDS.items():
        public = (row for row in rows if isinstance(row, model) and not row.private)
        _store(model, [(row.pk, *(getattr(row, field) for field in fields)) for row in public])


def rebuild() -> None:
    """After rows were stored in bulk. A database from before these tables fills them as it migrates."""
    if _table(Stimulus) not in connection.introspection.table_names():
        return
    for model, fields in _FIELDS.items():
        rows, last = model._default_manager.filter(private=False).order_by("pk").values_list("pk", *fields), 0
        while batch := list(rows.filter(pk__gt=last)[:BATCH]):
            _store(model, batch)
            last = batch[-1][0]


def purge() -> None:
    """Call after erasing: FTS5 only notes that a word is gone, until its segments are merged."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            for table in map(_table, _FIELDS):
                cursor.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")


def matching(rows: QuerySet[Row], query: str, *, newest: bool = False) -> QuerySet[Row]:
    """Those with every word of the query, in any English inflection. Operators mean nothing.

    With `newest`, it may leave out every match that is older than some point, and is quick for common words.
    """
    asked, table = terms.of_query(query), _table(rows.model)
    if not asked:
        return rows.none()
    test, words = _condition(rows.model, asked)
    found = f"SELECT rowid FROM {table} WHERE {test}"
    if connection.vendor == "sqlite":
        found += f" ORDER BY rowid DESC LIMIT {NEWEST_MATCHES}" if newest else ""
        return rows.filter(id__in=RawSQL(found, words))
    found += f" AND rowid > (SELECT max(rowid) FROM {table}) - {NEWEST_ROWS}" if newest else ""
    # Materialized, or the planner may hope to fill a page by reading every row, newest first.
    return rows.filter(id__in=RawSQL(f"WITH found AS MATERIALIZED ({found}) SELECT rowid FROM found", words))


def tested(rows: QuerySet[Row], query: str) -> QuerySet[Row]:
    """As `matching`, but each row is looked up alone, which is quick for a few, whatever the words."""
    if not (asked := terms.of_query(query)):
        return rows.none()
    (test, words), table = _condition(rows.model, asked), _table(rows.model)
    found = f"(SELECT 1 FROM {table} WHERE {test} AND rowid = %s)"
    return rows.alias(matches=_OfRow(found, words)).filter(matches=1)


def more_match_than(model: type[Post | Stimulus], query: str, count: int) -> bool:
    if not (asked := terms.of_query(query)):
        return False
    test, sought = _condition(model, asked)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {_table(model)} WHERE {test} LIMIT 1 OFFSET %s", [*sought, count])
        return cursor.fetchone() is not None


class _OfRow(Func):
    """SQL whose last `%s` is the row's id, under whatever name its table has in the query."""

    def __init__(self, sql: str, words: list[str]) -> None:
        super().__init__(F("pk"), output_field=IntegerField())
        self.parts = sql.rpartition("%s")
        self.words: list[str] = words

    def as_sql(self, compiler: Any, *args: Any, **options: Any) -> Any:
        column, _ = compiler.compile(self.get_source_expressions()[0])
        return f"{self.parts[0]}{column}{self.parts[2]}", self.words


def _condition(model: type[Post | Stimulus], asked: list[str]) -> tuple[str, list[str]]:
    if connection.vendor == "sqlite":
        return f"{_table(model)} MATCH %s", [" ".join(f'"{term}"' for term in asked)]
    every = " && ".join(["phraseto_tsquery('wunderland', %s)"] * len(asked))
    return f"text @@ ({every})", asked


def _table(model: type[Post | Stimulus]) -> str:
    return f"{model._meta.db_table}_search"


def _store(model: type[Post | Stimulus], rows: Iterable[tuple[Any, ...]]) -> None:
    if connection.vendor == "sqlite":
        replace = f"REPLACE INTO {_table(model)} (rowid, text) VALUES (%s, %s)"
    else:
        replace = (
            f"INSERT INTO {_table(model)} VALUES (%s, to_tsvector('wunderland', %s))"
            " ON CONFLICT (rowid) DO UPDATE SET text = excluded.text"
        )
    if texts := [(pk, terms.of_text(" ".join(parts))) for pk, *parts in rows]:
        with connection.cursor() as cursor:
            cursor.executemany(replace, texts)
