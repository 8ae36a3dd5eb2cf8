"""Changing the network's settings."""

from collections.abc import Callable
from typing import Any

from accounts.access import require_staff
from accounts.models import User
from citizens import queries
from citizens.inference import hierarchy
from runtime import clock
from runtime.live.events import emit
from runtime.models import Network
from runtime.transactions import write
from runtime.validation import InvalidField, save_valid
from society.life.browsing.batch import spread_sessions, wake_gently

SETTINGS = tuple(field.name for field in Network._meta.fields if field.editable and not field.primary_key)


def _as_written(field: str, amount: object) -> object:
    """The float 0.1 has more decimal places than a budget may."""
    return str(amount) if isinstance(amount, float) else amount


_CLEANERS: dict[str, Callable[[str, Any], Any]] = {
    "daily_budget": _as_written,
    "owner_daily_budget": _as_written,
    "router_model": hierarchy.clean_name,
    "auditor_model": hierarchy.clean_name,
    "fallback_models": hierarchy.clean_fallbacks,
}


@write()
def configure(*, by: User, **settings: Any) -> Network:
    """Change any of `SETTINGS`. Each takes effect at once."""
    require_staff(by)
    if unknown := sorted(set(settings) - set(SETTINGS)):
        raise InvalidField(unknown[0], "this is not a setting of the network.")
    before, network = Network.current(), Network.current()
    for name, value in settings.items():
        setattr(network, name, _CLEANERS[name](name, value) if name in _CLEANERS else value)
    save_valid(network)
    if network.pace_seconds < before.pace_seconds:
        too_late = queries.native().filter(next_session_at__gt=clock.after(seconds=network.pace_seconds))
        spread_sessions(too_late, network.pace_seconds)
    if before.paused and not network.paused:
        wake_gently(network)
    emit("status")
    return network
