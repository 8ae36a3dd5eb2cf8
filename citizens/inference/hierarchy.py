"""Which models serve a seed. What it leaves empty, or what is no longer allowed, is the network's."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from runtime.llm import current
from runtime.models import AllowedModel, Network
from runtime.validation import InvalidField, clean_list

MAX_FALLBACKS = 2
"""With the primary and the auditor, as many calls as can time out within the lease of one job."""
ROUTER_NOTE = "The router chooses a seed's tool calls. The small embedded model cannot."


class Hierarchy(NamedTuple):
    router: str
    primary: str
    auditor: str
    """Empty if drafts are not audited by a model."""
    fallbacks: list[str]

    @property
    def writers(self) -> list[str]:
        return list(dict.fromkeys([self.primary, *self.fallbacks]))


def allowed_names() -> list[str]:
    """The network's own model first."""
    own = [] if (name := current.network_name()) == "none" else [name]
    return list(dict.fromkeys([*own, *AllowedModel.objects.values_list("name", flat=True)]))


def resolve(chosen: Mapping[str, Any], network: Network, allowed: Sequence[str]) -> Hierarchy:
    """`allowed` starts with the network's own model."""

    def pick(role: str, default: str) -> str:
        return chosen[role] if chosen.get(role) in allowed else default

    own = allowed[0]
    fallbacks = [name for name in chosen.get("fallbacks", ()) if name in allowed]
    return Hierarchy(
        router=pick("router", network.router_model or own),
        primary=pick("primary", own),
        auditor=pick("auditor", network.auditor_model),
        fallbacks=fallbacks or list(network.fallback_models),
    )


def clean_choice(changes: Mapping[str, Any], before: Mapping[str, Any]) -> dict[str, Any]:
    """A seed's choice once `changes` are made to it. An empty role goes back to the network's."""
    field = "inference_hierarchy"
    if not isinstance(changes, Mapping) or set(changes) - set(Hierarchy._fields):
        raise InvalidField(field, f"give an object with any of {', '.join(Hierarchy._fields)}.")
    chosen = dict(before)
    for role, value in changes.items():
        if role == "fallbacks":
            chosen[role] = clean_fallbacks(field, value or [])
        else:
            chosen[role] = clean_name(field, value or "")
    return {role: value for role, value in chosen.items() if value}


def clean_fallbacks(field: str, names: Any) -> list[str]:
    return [clean_name(field, name) for name in clean_list(field, names, most=MAX_FALLBACKS, limit=200)]


def clean_name(field: str, name: object) -> str:
    if name != "" and name not in (allowed := allowed_names()):
        choices = f"choose from {', '.join(allowed)}" if allowed else "none is allowed yet"
        raise InvalidField(
            field, f"the admin does not allow that model; {choices}.", code="model_not_allowed"
        )
    return str(name)
