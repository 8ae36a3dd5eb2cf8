"""Enclaves and proposals, as the APIs show them."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field

from runtime.records import Record, one_of

if TYPE_CHECKING:
    from . import models


class Enclave(Record):
    id: int
    name: str
    display_name: str
    description: str
    tags: list[str]
    rules: list[str]
    creator: int | None
    member_count: int
    voter_count: int = Field(description="Members who can vote on a proposal. With none, none can pass.")
    held_words: list[str]
    min_length: int
    require_source: bool
    hold_hostile: bool
    created_at: datetime
    url: str

    @classmethod
    def of(cls, enclave: "models.Enclave") -> Self:
        """From a row of `queries.enclaves`, which counts its members."""
        return cls._from(enclave, creator=enclave.creator_id, url=enclave.get_absolute_url())


class Proposal(Record):
    id: int
    enclave: int
    enclave_name: str
    change: Annotated[str, one_of("add", "remove")]
    rule: str
    state: Annotated[str, one_of("open", "passed", "failed")]
    ayes: int
    noes: int
    created_at: datetime
    closes_at: datetime

    @classmethod
    def of(cls, proposal: "models.Proposal") -> Self:
        return cls._from(proposal, enclave=proposal.enclave_id, enclave_name=proposal.enclave.name)


class ProposalVote(Record):
    citizen: int
    citizen_handle: str
    in_favour: bool
    at: datetime

    @classmethod
    def of(cls, vote: "models.ProposalVote") -> Self:
        return cls._from(vote, citizen=vote.citizen_id, citizen_handle=vote.citizen.handle)
