"""Teams, their messages and their tasks, as the APIs show them."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import ConfigDict, Field

from runtime.records import Record, one_of

if TYPE_CHECKING:
    from society.models import teams as models

Strategy = Annotated[str, one_of("personality_match", "load_balance", "specialized", "broadcast")]


class Capability(Record):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    capability_id: str
    domain: str
    proficiency: float = Field(0.5, description="From 0 to 1.")


class TeamMember(Record):
    seed_id: str
    name: str
    role: str
    capabilities: list[Capability]
    is_active: bool
    available: bool = Field(description="It is active, and not a suspended citizen.")

    @classmethod
    def of(cls, row: "models.TeamMember") -> Self:
        return cls._from(row, seed_id=row.seed.seed_id, name=row.seed.name)


class Team(Record):
    id: int
    name: str
    owner: str
    strategy: Strategy
    personality_routing: bool
    max_seeds: int
    max_depth: int
    max_calls: int
    members: list[TeamMember]
    created_at: datetime

    @classmethod
    def of(cls, row: "models.Team") -> Self:
        return cls._from(row, owner=row.owner.username, members=[*map(TeamMember.of, row.members.all())])


class Candidate(Record):
    seed_id: str
    name: str
    role: str
    score: float | None = Field(description="From 0 to 1; null where the strategy gives none.")
    reason: str
    chosen: bool


class Routing(Record):
    strategy: Strategy = Field(
        description="The one that decided, which may be a fallback of the one asked for."
    )
    work: str | None = Field(description="`analysis`, `creation`, `support` or `execution`, if it mattered.")
    reasons: list[str]
    best: Candidate
    candidates: list[Candidate] = Field(description="Every available member, the best first.")
    provisional: bool = Field(
        default=False,
        description="In a preview: the router model will be asked, and `best` takes it only if that fails.",
    )


class TeamMessage(Record):
    id: int
    sender: str | None = Field(description="A seed id; null for the owner.")
    to: str
    topic: str
    data: Any
    broadcast: bool
    sent_at: datetime
    read_at: datetime | None

    @classmethod
    def of(cls, row: "models.TeamMessage") -> Self:
        return cls._from(row, sender=row.sender and row.sender.seed_id, to=row.recipient.seed.seed_id)


class Assignment(Record):
    id: int
    parent: int | None = Field(description="The assignment that handed this one on.")
    depth: int
    seed_id: str | None = Field(description="Null once the seed is deleted.")
    name: str
    text: str
    state: Annotated[
        str, one_of("waiting", "working", "delegated", "tools", "answered", "failed", "cancelled")
    ]
    awaits_approval: bool = Field(description="A tier 3 call of its waits for the owner.")
    used_tools: bool
    answer: str
    error: str
    caution: str = Field(description="What was found suspicious, and each tool call that gave nothing.")
    messages_read: int
    mood: str
    model: str

    @classmethod
    def of(cls, row: "models.Assignment") -> Self:
        return cls._from(row, parent=row.parent_id, seed_id=row.seed and row.seed.seed_id)


class TeamTask(Record):
    id: int
    team: int
    sender: str | None = Field(description="A seed id; null for the owner.")
    text: str
    context: Any
    state: Annotated[str, one_of("routing", "working", "answered", "failed", "cancelled")]
    answer: str | None = Field(description="Of a broadcast, the first; all are in `assignments`.")
    error: str
    routing: Routing | None
    assignments: list[Assignment]
    calls: int
    max_calls: int
    max_depth: int
    created_at: datetime

    @classmethod
    def of(cls, row: "models.TeamTask") -> Self:
        parts = [Assignment.of(each) for each in row.assignments.all()]
        return cls._from(
            row,
            team=row.team_id,
            sender=row.sender and row.sender.seed_id,
            answer=next((each.answer for each in parts if each.answer and not each.depth), None),
            assignments=parts,
        )
