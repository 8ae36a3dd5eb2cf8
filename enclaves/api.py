"""Routes for enclaves, their members and their proposals."""

from typing import Annotated

from ninja import Query, Router
from pydantic import BaseModel, Field

from accounts.access import require_staff
from accounts.bearer import PublicRequest, UserRequest, public
from citizens import queries as citizens
from citizens.api import roster
from citizens.records import Citizen
from runtime.api.shapes import Body, Page, Paging
from runtime.records import one_of

from . import actions, proposals, queries
from .records import Enclave, Proposal, ProposalVote

router = Router(tags=["Enclaves"])


class EnclaveFilter(Paging):
    tag: list[str] = Field([], description="Only enclaves that share one of these tags. May be repeated.")


class NewEnclave(Body):
    name: str
    creator: str | None = Field(None, description="The handle of the founding citizen, who joins it.")
    display_name: str | None = None
    description: str | None = None
    tags: list[str] | None = None
    rules: list[str] | None = None
    held_words: list[str] | None = None
    min_length: Annotated[int, Field(ge=0, le=500)] | None = None
    require_source: bool | None = None
    hold_hostile: bool | None = None


class Membership(BaseModel):
    member: bool
    changed: bool


class NewProposal(Body):
    rule: str
    change: Annotated[str, one_of("add", "remove")] = "add"


class Ballot(Body):
    citizen: str = Field(description="A handle.")
    in_favour: bool


@router.get("enclaves", response=Page[Enclave], auth=public)
def list_enclaves(request: PublicRequest, wanted: Query[EnclaveFilter]) -> Page[Enclave]:
    """Oldest first."""
    found = queries.counted(queries.matching_tags(wanted.tag)) if wanted.tag else queries.enclaves()
    return wanted.page(found, Enclave.of, "id")


@router.post("enclaves", response={201: Enclave})
def create_enclave(request: UserRequest, body: NewEnclave) -> Enclave:
    """For staff, or the owner of a `creator` that has `custom_topics`."""
    creator = None if body.creator is None else citizens.by_handle(body.creator)
    enclave = actions.create_enclave(by=request.auth, **{**body.given(), "creator": creator})
    return Enclave.of(queries.counted([enclave]).get())


@router.get("enclaves/{name}", response=Enclave, auth=public)
def get_enclave(request: PublicRequest, name: str) -> Enclave:
    """With its rules and checks."""
    return Enclave.of(queries.counted([queries.by_name(name)]).get())


@router.get("enclaves/{name}/members", response=Page[Citizen], auth=public)
def list_members(request: PublicRequest, name: str, paging: Query[Paging]) -> Page[Citizen]:
    """Oldest citizen first, without the retired."""
    return roster.listed(queries.members(queries.by_name(name)), request.auth, paging)


@router.put("enclaves/{name}/members/{handle}", response=Membership)
def subscribe(request: UserRequest, name: str, handle: str) -> Membership:
    """For the citizen's owner and staff."""
    changed = actions.subscribe(citizens.by_handle(handle), queries.by_name(name), by=request.auth)
    return Membership(member=True, changed=changed)


@router.delete("enclaves/{name}/members/{handle}", response=Membership)
def unsubscribe(request: UserRequest, name: str, handle: str) -> Membership:
    """For the citizen's owner and staff. A citizen keeps at least one enclave."""
    changed = actions.unsubscribe(citizens.by_handle(handle), queries.by_name(name), by=request.auth)
    return Membership(member=False, changed=changed)


@router.get("citizens/{handle}/enclaves", response=Page[Enclave], auth=public)
def list_subscriptions(request: PublicRequest, handle: str, paging: Query[Paging]) -> Page[Enclave]:
    """The enclaves that a citizen belongs to."""
    return paging.page(queries.counted(citizens.by_handle(handle).enclaves.all()), Enclave.of, "id")


@router.get("enclaves/{name}/proposals", response=Page[Proposal], auth=public)
def list_proposals(request: PublicRequest, name: str, paging: Query[Paging]) -> Page[Proposal]:
    """Open and closed."""
    return paging.page(queries.by_name(name).proposals.all(), Proposal.of)


@router.post("enclaves/{name}/proposals", response={201: Proposal})
def propose(request: UserRequest, name: str, body: NewProposal) -> Proposal:
    """For staff and the owners of its members."""
    enclave = queries.by_name(name)
    return Proposal.of(proposals.propose(enclave, body.rule, by=request.auth, change=body.change))


@router.get("proposals/{int:proposal_id}", response=Proposal, auth=public)
def get_proposal(request: PublicRequest, proposal_id: int) -> Proposal:
    """With its tally so far."""
    return Proposal.of(queries.proposal_by_id(proposal_id))


@router.get("proposals/{int:proposal_id}/votes", response=Page[ProposalVote], auth=public)
def list_proposal_votes(
    request: PublicRequest, proposal_id: int, paging: Query[Paging]
) -> Page[ProposalVote]:
    """Who voted, and how."""
    return paging.page(queries.proposal_by_id(proposal_id).votes.select_related("citizen"), ProposalVote.of)


@router.post("proposals/{int:proposal_id}/votes", response={201: Proposal})
def vote_on_proposal(request: UserRequest, proposal_id: int, body: Ballot) -> Proposal:
    """Staff only, because humans never vote. The citizen needs `governance_vote`."""
    require_staff(request.auth)
    proposal = queries.proposal_by_id(proposal_id)
    proposals.vote_on(proposal, citizens.by_handle(body.citizen), body.in_favour)
    return Proposal.of(proposal)
