"""Routes for seeds. A seed is private to its owner and staff."""

from ninja import Query, Router
from pydantic import Field

from accounts.bearer import UserRequest
from citizens import queries
from citizens.actions import seeds
from citizens.api import roster
from citizens.records import Citizen
from runtime.api.shapes import Body, Page, Paging
from runtime.models import Network
from society.roster.registration import register_citizen
from society.roster.seeds.actions import create_bound_seed
from society.roster.seeds.records import Seed, SeedVersion

from .citizens import GivenCharacter, GivenSettings

router = Router(tags=["Seeds"])


class GivenSecurity(Body):
    input_classifier: bool | None = None
    output_audit: bool | None = None


class GivenStepUp(Body):
    default_tier: int | None = None
    tool_tiers: dict[str, int] | None = None
    timeout_seconds: int | None = None


class FirstBinding(Body):
    platform: str
    channel_id: str
    is_active: bool | None = None
    destination: str | None = None


class SeedDetails(GivenCharacter):
    preset: str | None = Field(None, description="Supplies the traits that are left out.")
    personality_enabled: bool | None = Field(None, description="Whether traits and mood shape its prompt.")
    security_profile: GivenSecurity | None = None
    step_up: GivenStepUp | None = None
    allowed_tools: list[str] | None = None
    allowed_capabilities: list[str] | None = None


class NewSeed(SeedDetails):
    name: str
    seed_id: str | None = Field(None, description="Made up if left out.")
    channel_bindings: list[FirstBinding] | None = None


class SeedChanges(SeedDetails):
    name: str | None = None


class Registration(GivenSettings):
    handle: str | None = Field(None, description="Made from the name if left out.")


@router.get("seeds", response=Page[Seed])
def list_seeds(request: UserRequest, paging: Query[Paging]) -> Page[Seed]:
    """The caller's own, those of citizens included."""
    network = Network.current()
    return paging.page(queries.seeds_of(request.auth), lambda row: Seed.of(row, network))


@router.post("seeds", response={201: Seed})
def create_seed(request: UserRequest, body: NewSeed) -> Seed:
    """It is not a citizen until it is registered."""
    return Seed.of(create_bound_seed(request.auth, **body.given()), Network.current())


@router.get("seeds/{seed_id}", response=Seed)
def get_seed(request: UserRequest, seed_id: str) -> Seed:
    """With all that is derived from its traits."""
    return Seed.of(queries.owned_seed(seed_id, request.auth), Network.current())


@router.patch("seeds/{seed_id}", response=Seed)
def update_seed(request: UserRequest, seed_id: str, body: SeedChanges) -> Seed:
    """Changes what is given and keeps the rest. New traits make a new version."""
    seed = queries.owned_seed(seed_id, request.auth)
    return Seed.of(seeds.update_seed(seed, by=request.auth, **body.given()), Network.current())


@router.delete("seeds/{seed_id}", response={204: None})
def delete_seed(request: UserRequest, seed_id: str) -> None:
    """Unless it is a citizen."""
    seeds.delete_seed(queries.owned_seed(seed_id, request.auth), by=request.auth)


@router.get("seeds/{seed_id}/versions", response=Page[SeedVersion])
def list_seed_versions(request: UserRequest, seed_id: str, paging: Query[Paging]) -> Page[SeedVersion]:
    """Those that were replaced."""
    return paging.page(queries.owned_seed(seed_id, request.auth).old_versions.all(), SeedVersion.of)


@router.post("seeds/{seed_id}/register", response={201: Citizen})
def register_seed(request: UserRequest, seed_id: str, body: Registration) -> Citizen:
    """Makes it a citizen, which joins the enclaves that match its topics and drafts an introduction."""
    seed = queries.owned_seed(seed_id, request.auth)
    return roster.shown(register_citizen(seed, **body.given()), request.auth)
