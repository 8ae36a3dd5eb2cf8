"""The calls that made a queryset, as a key that is the same whatever values they were given."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, datetime
from enum import Enum
from typing import Any, NamedTuple

from django.db.models import F, Model, Q, QuerySet, Value
from django.db.models.expressions import CombinedExpression

LONGEST_LIST = 12
"""Each length is another statement, and a long list is worth compiling for."""

Shape = tuple[Any, ...]
"""The name of a kind of argument, then its parts."""
Step = tuple[str, tuple[Shape, ...], tuple[tuple[str, Shape], ...]]
"""A method of the queryset, with its arguments and its keyword arguments."""
Steps = tuple[Step, ...]


class Unusual(Exception):
    """No statement can be kept for this."""


class Recipe(NamedTuple):
    model: type[Model]
    steps: Steps = ()
    values: tuple[Any, ...] = ()

    def then(self, method: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> "Recipe":
        """For a call whose arguments hold values, such as `filter`. Raises `Unusual`."""
        values = list(self.values)
        step = (
            method,
            tuple([_shape(each, values) for each in arguments]),
            tuple([(name, _shape(each, values)) for name, each in keywords.items()]),
        )
        return Recipe(self.model, (*self.steps, step), tuple(values))

    def then_naming(self, method: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> "Recipe":
        """For a call whose arguments become part of the SQL, such as `order_by`. Raises `Unusual`."""
        step = method, tuple(map(_name, arguments)), tuple([(k, _name(v)) for k, v in keywords.items()])
        return Recipe(self.model, (*self.steps, step), self.values)

    def built(self) -> QuerySet[Any]:
        values = iter(self.values)
        return build(self.model, self.steps, lambda _: next(values))


def _name(given: Any) -> Shape:
    if given is None or type(given) in (str, bool):
        return "fixed", given
    if type(given) is slice and given.step is None:
        return "slice", given.start, given.stop
    raise Unusual


def _shape(given: Any, values: list[Any]) -> Shape:
    """Adds the values in it to `values`."""
    kind = type(given)
    if given is None or kind is bool:  # these change the SQL
        return "fixed", given
    if (
        kind in (str, float, date)
        or (kind is int and given.bit_length() < 64)
        or (kind is datetime and given.tzinfo)
    ):
        values.append(given)
        return "value", kind
    if isinstance(given, Enum) and isinstance(given, int | str):
        return _shape(given.value, values)
    if issubclass(kind, Model) and type(given.pk) is int:
        values.append(given.pk)
        return "row", kind
    if kind in (list, tuple, set, frozenset) and len(given) <= LONGEST_LIST:
        return "list", tuple([_shape(each, values) for each in given])
    if kind is Q:
        pairs = (each if type(each) is tuple else (None, each) for each in given.children)
        return "Q", given.connector, given.negated, tuple([(k, _shape(v, values)) for k, v in pairs])
    if kind is F:
        return "F", given.name
    if kind is Value and given._constructor_args == ((given.value,), {}):
        return "Value", _shape(given.value, values)
    if kind is CombinedExpression and given._constructor_args[1] == {}:
        return "combined", _shape(given.lhs, values), given.connector, _shape(given.rhs, values)
    if issubclass(kind, QuerySet) and (recipe := getattr(given, "recipe", None)):
        values += recipe.values
        return "queryset", recipe.model, recipe.steps
    raise Unusual


Supply = Callable[[type], Any]
"""Gives the next value, which is of this type."""


def build(model: type[Model], steps: Steps, supply: Supply) -> QuerySet[Any]:
    """An ordinary queryset."""
    queryset: QuerySet[Any] = QuerySet(model)
    for method, shapes, keywords in steps:
        arguments = [_filled(each, supply) for each in shapes]
        queryset = getattr(queryset, method)(*arguments, **dict(filled_keywords(keywords, supply)))
    return queryset


def filled_keywords(keywords: Sequence[tuple[Any, Shape]], supply: Supply) -> Iterator[tuple[Any, Any]]:
    return ((name, _filled(shape, supply)) for name, shape in keywords)


def _filled(shape: Shape, supply: Supply) -> Any:
    match shape:
        case "fixed", given:
            return given
        case "slice", start, stop:
            return slice(start, stop)
        case "value", kind:
            return supply(kind)
        case "row", model:
            return model(pk=supply(int))
        case "list", items:
            return [_filled(each, supply) for each in items]
        case "Q", connector, negated, children:
            parts = [
                each if name is None else (name, each) for name, each in filled_keywords(children, supply)
            ]
            return Q(*parts, _connector=connector, _negated=negated)
        case "F", name:
            return F(name)
        case "Value", given:
            return Value(_filled(given, supply))
        case "combined", left, connector, right:
            return CombinedExpression(_filled(left, supply), connector, _filled(right, supply))
        case "queryset", model, steps:
            return build(model, steps, supply)
    raise ValueError(shape)
