"""A recipe's SQL, and where each of its values goes.

Django compiles the recipe once, with a *tracer* in place of each value. If every tracer comes out unchanged
among the parameters, any other value of its type would too. If not, as with the pattern of a `LIKE`, there
is no statement.
"""

from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import cached_property, lru_cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model, QuerySet
from django.db.models.query import get_related_populators
from django.db.models.sql import UpdateQuery

from .recipes import Recipe, Steps, Unusual, build, filled_keywords

KEPT = 2000
_ENDINGS = ("exists", "count", "update")


class Statement:
    def __init__(self, model: type[Model], steps: Steps) -> None:
        tracers: list[Any] = []

        def supply(kind: type) -> Any:
            tracers.append(_tracer(kind, len(tracers)))
            return tracers[-1]

        ending, _, changes = steps[-1] if steps and steps[-1][0] in _ENDINGS else ("", (), ())
        self.template: Any = build(model, steps[:-1] if ending else steps, supply)
        query = _ended(self.template, ending, dict(filled_keywords(changes, supply)))
        self._compiler = query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = self._compiler.as_sql()
        self.sql: str = f"SELECT COUNT(*) FROM ({sql}) counted" if ending == "count" else sql
        places = {each: place for place, each in enumerate(_adapted(tracers, self._compiler.connection))}
        self._sources = [(places.get(each), each) for each in parameters]
        arrived = {place for place, _ in self._sources} - {None}
        fixed = [each for place, each in self._sources if place is None]
        if not sql or len(arrived) < len(tracers) or any(each not in (None, 0, 1) for each in fixed):
            raise Unusual

    def parameters(self, values: Sequence[Any]) -> list[Any]:
        adapted = _adapted(values, self._compiler.connection)
        return [fixed if place is None else adapted[place] for place, fixed in self._sources]

    def fetch(self, values: Sequence[Any]) -> list[Any]:
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(self.sql, self.parameters(values))
            return list(cursor.fetchall())

    def change(self, values: Sequence[Any]) -> int:
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(self.sql, self.parameters(values))
            return int(cursor.rowcount)

    def tuples(self, values: Sequence[Any]) -> Iterable[Any]:
        """As Python has them: times, decimals and JSON are converted."""
        rows = self.fetch(values)
        return (
            map(tuple, self._compiler.apply_converters(rows, self._converters)) if self._converters else rows
        )

    def instances(self, values: Sequence[Any]) -> list[Any]:
        model, (names, columns, related), found = self.template.model, self._layout, []
        for row in self.tuples(values):
            found.append(model.from_db(DEFAULT_DB_ALIAS, names, row[columns]))
            for populator in related:
                populator.populate(row, found[-1])
        return found

    @cached_property
    def _converters(self) -> Any:
        return self._compiler.get_converters([each[0] for each in self._compiler.select])

    @cached_property
    def _layout(self) -> tuple[list[str], slice, list[Any]]:
        select, info = self._compiler.select, self._compiler.klass_info
        columns = slice(info["select_fields"][0], info["select_fields"][-1] + 1)
        names = [each[0].target.attname for each in select[columns]]
        related = get_related_populators(info, select, DEFAULT_DB_ALIAS)  # type: ignore[call-arg]
        return names, columns, related


def statement_for(recipe: Recipe) -> Statement | None:
    return _compiled(connections[DEFAULT_DB_ALIAS].vendor, recipe.model, recipe.steps)


@lru_cache(maxsize=KEPT)
def _compiled(vendor: str, model: type[Model], steps: Steps) -> Statement | None:
    try:
        return Statement(model, steps)
    except Exception:  # if the real values are at fault too, Django raises it again for them
        return None


def _ended(queryset: QuerySet[Any], ending: str, changes: dict[str, Any]) -> Any:
    query: Any = queryset.query
    if ending != "update":
        return query.exists(limit=ending == "exists") if ending else query.chain()
    if query.is_sliced:
        raise Unusual
    query = query.chain(UpdateQuery)
    query.add_update_values(changes)
    query.clear_select_clause()
    return query


def _tracer(kind: type, number: int) -> Any:
    """One that fits any column of its type, and that trimming, escaping or rounding would change."""
    return {
        int: 30_000 + number,
        float: 20_000.123456789 + number,
        str: f" %_\\Tracer {number} ",
        date: date(1901, 2, 3) + timedelta(days=number),
        datetime: datetime(1901, 2, 3, 4, 5, 6, 7 + number, UTC),
    }[kind]


def _adapted(values: Iterable[Any], database: Any) -> list[Any]:
    adapters = {datetime: database.ops.adapt_datetimefield_value, date: database.ops.adapt_datefield_value}
    return [adapt(each) if (adapt := adapters.get(type(each))) else each for each in values]
