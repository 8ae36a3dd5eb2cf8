"""A queryset that notes its calls instead of building a query, for as long as a statement is kept for them.

Any other method reads `query`, which builds it. From there on, the queryset is Django's own.
"""

from collections.abc import Callable
from typing import Any

from django.db import DEFAULT_DB_ALIAS, transaction
from django.db.models import QuerySet
from django.db.models.query import FlatValuesListIterable, ModelIterable, ValuesListIterable

from .recipes import Recipe, Unusual
from .statements import Statement, statement_for

_Django: Any = QuerySet


def _noted(method: str, extend: Callable[..., Recipe]) -> Callable[..., Any]:
    def call(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if not (step := self._next(extend, method, arguments, keywords)):
            return getattr(QuerySet, method)(self, *arguments, **keywords)
        self._defer_next_filter = False
        return self._copy(*step)

    call.__name__ = method
    return call


class ReusingQuerySet(_Django):
    recipe: Recipe | None = None
    _result_cache: list[Any] | None

    def __init__(self, model: Any = None, query: Any = None, using: Any = None, hints: Any = None) -> None:
        # Django makes a query unless it is given something true.
        super().__init__(model, query or True, using, hints)
        if query is None:
            self.recipe = Recipe(model)

    @property
    def query(self) -> Any:
        if recipe := self.recipe:
            self._query, self.recipe = recipe.built().query, None
        return super().query

    @query.setter
    def query(self, query: Any) -> None:
        _Django.query.fset(self, query)
        self.recipe = None

    filter = _noted("filter", Recipe.then)
    exclude = _noted("exclude", Recipe.then)
    order_by = _noted("order_by", Recipe.then_naming)
    values = _noted("values", Recipe.then_naming)
    values_list = _noted("values_list", Recipe.then_naming)
    select_related = _noted("select_related", Recipe.then_naming)
    only = _noted("only", Recipe.then_naming)
    defer = _noted("defer", Recipe.then_naming)
    _sliced = _noted("__getitem__", Recipe.then_naming)

    def __getitem__(self, part: Any) -> Any:
        return self._sliced(part) if self._result_cache is None else super().__getitem__(part)

    def all(self) -> Any:
        return self._copy(recipe) if (recipe := self._usable()) else super().all()

    def using(self, alias: str | None) -> Any:
        copy = self.all()
        copy._db = alias
        return copy

    def get(self, /, *arguments: Any, **keywords: Any) -> Any:
        narrowed = self.filter(*arguments, **keywords) if arguments or keywords else self
        if not narrowed.recipe or len(found := list(narrowed.all()[:2])) > 1:
            return _Django.get(narrowed)
        if not found:
            raise self.model.DoesNotExist(f"{self.model._meta.object_name} matching query does not exist.")
        return found[0]

    def first(self) -> Any:
        if not (statement := self._statement()):
            return super().first()
        return next(iter((self if statement.template.ordered else self.order_by("pk"))[:1]), None)

    def exists(self) -> Any:
        if self._result_cache is None and (step := self._next(Recipe.then, "exists", (), {})):
            return bool(step[1].fetch(step[0].values))
        return super().exists()

    def count(self) -> Any:
        if self._result_cache is None and (step := self._next(Recipe.then, "count", (), {})):
            return step[1].fetch(step[0].values)[0][0]
        return super().count()

    def update(self, **changes: Any) -> Any:
        if not (step := self._next(Recipe.then, "update", (), changes)):
            return super().update(**changes)
        self._result_cache = None
        with transaction.mark_for_rollback_on_error():
            return step[1].change(step[0].values)

    def _fetch_all(self) -> None:
        if self._result_cache is None and (recipe := self.recipe) and (statement := self._statement()):
            if self._iterable_class is ModelIterable:
                self._result_cache = self._with_known_objects(statement.instances(recipe.values))
            elif self._iterable_class is ValuesListIterable:
                self._result_cache = list(statement.tuples(recipe.values))
            elif self._iterable_class is FlatValuesListIterable:
                self._result_cache = [row[0] for row in statement.tuples(recipe.values)]
        super()._fetch_all()

    def _with_known_objects(self, found: list[Any]) -> list[Any]:
        """Each of `citizen.posts` has that citizen as its author, without another query."""
        for field, known in self._known_related_objects.items():
            for each in found:
                if not field.is_cached(each) and (related := known.get(getattr(each, field.attname))):
                    setattr(each, field.name, related)
        return found

    def _usable(self) -> Recipe | None:
        return None if self._sticky_filter or self._db not in (None, DEFAULT_DB_ALIAS) else self.recipe

    def _statement(self) -> Statement | None:
        return statement_for(recipe) if (recipe := self._usable()) else None

    def _next(self, extend: Callable[..., Recipe], *call: Any) -> tuple[Recipe, Statement] | None:
        if not (recipe := self._usable()):
            return None
        try:
            recipe = extend(recipe, *call)
        except Unusual:
            return None
        return (recipe, statement) if (statement := statement_for(recipe)) else None

    def _copy(self, recipe: Recipe, statement: Statement | None = None) -> Any:
        copy: Any = object.__new__(type(self))
        vars(copy).update(vars(self), recipe=recipe, _result_cache=None, _prefetch_done=False)
        if statement:
            copy._iterable_class, copy._fields = (
                statement.template._iterable_class,
                statement.template._fields,
            )
        return copy
