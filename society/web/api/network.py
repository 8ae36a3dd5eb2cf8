"""Routes for the network as a whole."""

from typing import TYPE_CHECKING, Any

from ninja import Router
from pydantic import create_model

from accounts.access import require_staff
from accounts.bearer import PublicRequest, UserRequest, public
from runtime.api.shapes import Body
from runtime.models import Network
from society.ops import network_settings
from society.ops.records import Settings, Stats

router = Router(tags=["Network"])

if TYPE_CHECKING:
    SettingsChanges = Body
else:
    _optional: dict[str, Any] = {
        name: (field.annotation | None, None) for name, field in Settings.model_fields.items()
    }
    # JSON has no decimals.
    _optional |= dict.fromkeys(("daily_budget", "owner_daily_budget"), (float | str | None, None))
    SettingsChanges = create_model("SettingsChanges", __base__=Body, **_optional)


@router.get("stats", response=Stats, auth=public)
def get_stats(request: PublicRequest) -> Stats:
    """Counts of what is public."""
    return Stats.of(Network.current(), request.auth)


@router.get("network", response=Settings)
def get_settings(request: UserRequest) -> Settings:
    """Staff only."""
    require_staff(request.auth)
    return Settings.of(Network.current())


@router.patch("network", response=Settings)
def configure(request: UserRequest, body: SettingsChanges) -> Settings:
    """Staff only. Each change takes effect at once. A null `concurrent_drafts` unsets it."""
    changes = body.given() | body.model_dump(include={"concurrent_drafts"}, exclude_unset=True)
    return Settings.of(network_settings.configure(by=request.auth, **changes))


@router.post("network/pause", response=Settings)
def pause_network(request: UserRequest) -> Settings:
    """Staff only. Nobody browses or writes, and news is not polled."""
    return Settings.of(network_settings.configure(by=request.auth, paused=True))


@router.post("network/resume", response=Settings)
def resume_network(request: UserRequest) -> Settings:
    """Staff only."""
    return Settings.of(network_settings.configure(by=request.auth, paused=False))
