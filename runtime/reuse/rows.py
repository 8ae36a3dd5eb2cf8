"""The base class of the models that are read and saved for every post."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar, Self, TypeVar

from django.db import connections, models

from .querysets import ReusingQuerySet

M = TypeVar("M", bound=models.Model)


class ReusingManager(models.Manager[M]):
    _queryset_class = ReusingQuerySet


class _Managed(models.Model):
    """Apart from `Row`, so that no model inherits this `Meta`, which migrations would record."""

    objects: ClassVar[models.Manager[Self]] = ReusingManager()

    class Meta:
        abstract = True
        base_manager_name = "objects"


class Row(_Managed):
    """For a model with one table."""

    class Meta:
        abstract = True

    def _do_insert(self, manager: Any, using: str, fields: Any, returning: Any, raw: bool) -> Any:
        database = connections[using]
        values = [getattr(self, each.attname) if raw else each.pre_save(self, True) for each in fields]
        only_id = database.features.can_return_columns_from_insert and {*returning} <= {self._meta.pk}
        if not (only_id and _are_plain(values)):
            return super()._do_insert(manager, using, fields, returning, raw)  # type: ignore[misc]
        with database.cursor() as cursor:
            sql = _insert(self._meta.db_table, _columns(fields), _columns(returning))
            cursor.execute(sql, _for_saving(fields, values, database))
            return cursor.fetchall() if returning else []

    def _do_update(self, base: Any, using: Any, pk: Any, changes: Any, *rest: Any) -> bool:  # type: ignore[override]
        fields, values = [each[0] for each in changes], [each[2] for each in changes]
        if not _are_plain(values):
            return bool(super()._do_update(base, using, pk, changes, *rest))
        database, key = connections[using], self._meta.pk
        with database.cursor() as cursor:
            sql = _update(self._meta.db_table, _columns(fields), key.column)
            cursor.execute(sql, _for_saving([*fields, key], [*values, pk], database))
            return bool(cursor.rowcount)


def _are_plain(values: Sequence[Any]) -> bool:
    return bool(values) and not any(hasattr(each, "resolve_expression") for each in values)


def _columns(fields: Sequence[Any]) -> tuple[str, ...]:
    return tuple([each.column for each in fields])


def _for_saving(fields: Sequence[Any], values: Sequence[Any], database: Any) -> list[Any]:
    return [field.get_db_prep_save(value, database) for field, value in zip(fields, values, strict=True)]


@lru_cache
def _insert(table: str, columns: tuple[str, ...], returned: tuple[str, ...]) -> str:
    names, places = ", ".join(f'"{each}"' for each in columns), ", ".join(["%s"] * len(columns))
    returning = "".join(f' RETURNING "{each}"' for each in returned)
    return f'INSERT INTO "{table}" ({names}) VALUES ({places}){returning}'


@lru_cache
def _update(table: str, columns: tuple[str, ...], key: str) -> str:
    changes = ", ".join(f'"{each}" = %s' for each in columns)
    return f'UPDATE "{table}" SET {changes} WHERE "{key}" = %s'
