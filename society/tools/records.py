"""Tools, their calls and MCP servers, as the APIs show them."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field

from citizens.safeguards import StepUp
from runtime.records import Record, one_of

if TYPE_CHECKING:
    from moderation.models import step_up
    from society import models

Tier = Annotated[int, one_of(1, 2, 3)]


class Tool(Record):
    id: str
    description: str
    parameters: dict[str, Any] = Field(description="A JSON Schema.")
    server: str = Field(description="The MCP server's name. Empty for a built-in tool.")
    capability: str = Field(description="What a seed must be granted to use it, if anything.")
    own_tier: Tier
    tier: Tier = Field(description="For this seed, whose step-up rules can raise it.")
    allowed: bool
    obstacle: str = Field(description="Why this seed cannot use it. Empty if it can.")


class Toolbox(Record):
    """Every tool that there is, as it stands for one seed."""

    seed_id: str
    router: str = Field(description="The model that chooses its calls.")
    can_call_tools: bool
    notices: list[str] = Field(description="What keeps its tools from being used, in sentences.")
    tools: list[Tool]
    allowed_tools: list[str]
    allowed_capabilities: list[str]
    step_up: StepUp


class ToolCall(Record):
    id: int
    seed_id: str
    about: str = Field(description="What the seed was working on.")
    tool: str
    arguments: dict[str, Any] | str = Field(description="A text if the model's were not a JSON object.")
    tier: Tier | None = Field(description="Null if it was refused outright.")
    flags: list[str] = Field(description="Why it was raised to tier 3.")
    state: Annotated[
        str, one_of("refused", "waiting", "denied", "expired", "ready", "running", "done", "failed")
    ]
    code: str = Field(description="Stands for `reason`.")
    reason: str = Field(description="Why it did not run, or failed.")
    result: str
    suspicion: str = Field(description="Why the input classifier doubts the result.")
    needs_review: bool
    created_at: datetime
    expires_at: datetime | None
    decided_at: datetime | None
    started_at: datetime | None
    reviewed_at: datetime | None

    @classmethod
    def of(cls, call: "step_up.ToolCall") -> Self:
        return cls._from(call, seed_id=call.seed.seed_id, state=call.standing)


class ToolServer(Record):
    """Its URL, command and secrets are never shown."""

    name: str
    transport: str = Field(description="http or stdio.")
    target: str = Field(description="Its host or program.")
    capability: str
    default_tier: Tier
    tool_tiers: dict[str, int]
    is_active: bool
    tools: list[str] = Field(description="Their names, as last listed. A tool's id is `server.name`.")
    listed_at: datetime | None
    last_error: str

    @classmethod
    def of(cls, server: "models.ToolServer") -> Self:
        return cls._from(server, tools=[tool["name"] for tool in server.tools])
