"""Creating a seed together with its bindings."""

from collections.abc import Mapping, Sequence
from typing import Any

from accounts.models import User
from citizens.actions.seeds import create_seed
from citizens.models import Seed
from runtime.transactions import write
from runtime.validation import InvalidField
from society.bindings.actions import bind

_REQUIRED = {"platform", "channel_id"}
_TYPES = {"platform": str, "channel_id": str, "is_active": bool, "destination": str}


@write()
def create_bound_seed(
    owner: User, name: str, *, channel_bindings: Sequence[Mapping[str, Any]] = (), **details: Any
) -> Seed:
    """A refused binding leaves no seed behind. `details` are `create_seed`'s."""
    if not isinstance(channel_bindings, list | tuple) or not all(map(_is_binding, channel_bindings)):
        problem = "give a list of objects with platform, channel_id, and perhaps is_active and destination."
        raise InvalidField("channel_bindings", problem)
    seed = create_seed(owner, name, **details)
    for number, binding in enumerate(channel_bindings, 1):
        try:
            bind(seed, by=owner, **binding)
        except InvalidField as fault:
            problem = f"number {number}, {fault.field}: {fault.problem}"
            raise InvalidField("channel_bindings", problem, code=fault.code) from fault
    return seed


def _is_binding(given: object) -> bool:
    return (
        isinstance(given, Mapping)
        and given.keys() >= _REQUIRED
        and all(type(value) is _TYPES.get(name) for name, value in given.items())
    )
