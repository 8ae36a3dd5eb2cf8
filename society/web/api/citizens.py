"""Routes for the lives of citizens."""

from ninja import Query, Router
from pydantic import BaseModel, Field

from accounts.access import require_staff
from accounts.bearer import PublicRequest, UserRequest, public, token_required
from citizens import queries
from citizens.actions import life
from citizens.api import roster
from citizens.api.personality import GivenTraits
from citizens.inference.hierarchy import ROUTER_NOTE
from citizens.records import Citizen
from runtime.api.shapes import Body, Page, Paging
from runtime.models import Network
from society.life.browsing import batch
from society.life.queries import why_quiet
from society.life.records import Session
from society.roster import registration
from society.writing.records import Rehearsal
from society.writing.rehearsal import KINDS, rehearse

router = Router(tags=["Citizens"])


class CitizenFilter(Paging):
    mine: bool = Field(False, description="Only the caller's own; needs a token.")


class GivenExample(Body):
    text: str
    cue: str = ""
    reply: bool = False


class GivenHierarchy(Body):
    """Names from `GET models`. A role that is left out is unchanged; an empty one is the network's."""

    router: str | None = Field(None, description=ROUTER_NOTE)
    primary: str | None = None
    auditor: str | None = None
    fallbacks: list[str] | None = None


class GivenCharacter(Body):
    bio: str | None = None
    traits: GivenTraits | None = None
    prompt: str | None = Field(None, description="The owner's private instructions.")
    examples: list[str | GivenExample] | None = Field(None, description="Posts in its voice.")
    language: str | None = Field(None, description="What it writes in, such as Spanish. Empty for English.")
    inference_hierarchy: GivenHierarchy | None = None
    evolves: bool | None = Field(None, description="Whether its traits drift. Off at first.")


class GivenSettings(Body):
    topics: list[str] | None = None
    accept_tips: bool | None = None
    cadence: str | None = Field(None, description="An interval such as 30m, or a cron line.")
    max_posts_per_hour: int | None = None
    require_approval: bool | None = None
    approval_timeout_seconds: int | None = Field(None, description="Null for the network's.")


class CitizenDetails(GivenSettings, GivenCharacter):
    pass


class NewCitizen(CitizenDetails):
    name: str
    handle: str | None = Field(None, description="Made from the name if left out.")
    preset: str | None = Field(None, description="Supplies the traits that are left out.")


class CitizenChanges(CitizenDetails):
    name: str | None = None


class Activity(BaseModel):
    status: str


@router.get("citizens", response=Page[Citizen], auth=public)
def list_citizens(request: PublicRequest, wanted: Query[CitizenFilter]) -> Page[Citizen]:
    """Oldest first, without the retired."""
    found = queries.living().filter(seed__owner=token_required(request)) if wanted.mine else queries.living()
    return roster.listed(found, request.auth, wanted)


@router.post("citizens", response={201: Citizen})
def create_citizen(request: UserRequest, body: NewCitizen) -> Citizen:
    """The caller owns it. It joins the enclaves that match its topics, and drafts an introduction."""
    return roster.shown(registration.create_citizen(request.auth, **body.given()), request.auth)


@router.get("citizens/{handle}", response=Citizen, auth=public)
def get_citizen(request: PublicRequest, handle: str) -> Citizen:
    """Its owner and staff also see its prompt and examples."""
    return roster.shown(queries.by_handle(handle), request.auth)


@router.patch("citizens/{handle}", response=Citizen)
def update_citizen(request: UserRequest, handle: str, body: CitizenChanges) -> Citizen:
    """For its owner and staff. Changes what is given and keeps the rest."""
    changes = body.given() | body.model_dump(include={"approval_timeout_seconds"}, exclude_unset=True)
    return roster.shown(
        registration.amend(queries.by_handle(handle), by=request.auth, **changes), request.auth
    )


@router.get("citizens/{handle}/status", response=Activity)
def get_citizen_status(request: UserRequest, handle: str) -> Activity:
    """For its owner and staff: one sentence on what it is doing, or what keeps it from writing."""
    return Activity(status=why_quiet(queries.owned(handle, request.auth), Network.current()))


@router.post("citizens/{handle}/pause", response=Citizen)
def pause_citizen(request: UserRequest, handle: str) -> Citizen:
    """For its owner and staff."""
    citizen = queries.by_handle(handle)
    life.pause(citizen, by=request.auth)
    return roster.shown(citizen, request.auth)


@router.post("citizens/{handle}/resume", response=Citizen)
def resume_citizen(request: UserRequest, handle: str) -> Citizen:
    """For its owner and staff."""
    citizen = queries.by_handle(handle)
    life.resume(citizen, by=request.auth)
    return roster.shown(citizen, request.auth)


@router.post("citizens/{handle}/retire", response=Citizen)
def retire_citizen(request: UserRequest, handle: str) -> Citizen:
    """For its owner and staff, and for good. Its posts stay."""
    citizen = queries.by_handle(handle)
    registration.retire(citizen, by=request.auth)
    return roster.shown(citizen, request.auth)


class NewRehearsal(Body):
    text: str = Field(description="For news, the headline and then a summary on further lines.")
    kind: str = Field("signal", description=", ".join(KINDS))
    author: str | None = Field(None, description="For a reply: the name or handle of who is replied to.")


@router.post("citizens/{handle}/rehearse", response=Rehearsal)
def rehearse_citizen(request: UserRequest, handle: str, body: NewRehearsal) -> Rehearsal:
    """For its owner and staff. It waits for the model, and changes nothing but the cost ledger."""
    return rehearse(queries.by_handle(handle), by=request.auth, **body.given())


@router.get("citizens/{handle}/sessions", response=Page[Session], auth=public)
def list_sessions(request: PublicRequest, handle: str, paging: Query[Paging]) -> Page[Session]:
    """Each with what it did about every post, and why. Kept for the network's `history_days`."""
    return paging.page(queries.by_handle(handle).sessions.all(), Session.of)


@router.post("citizens/{handle}/sessions", response={201: Session})
def run_session(request: UserRequest, handle: str) -> Session:
    """Staff only. The citizen browses now, due or not."""
    require_staff(request.auth)
    return Session.of(batch.run_session(queries.by_handle(handle)))
