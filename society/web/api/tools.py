"""Routes for a seed's tools, their calls, and MCP servers."""

from typing import Annotated, Any

from ninja import Query, Router
from pydantic import Field

from accounts.bearer import UserRequest
from citizens.actions.seeds import update_seed
from citizens.queries import owned_seed
from moderation.actions import step_up
from moderation.queries import tool_call_by_id
from runtime.api.shapes import Body, Page, Paging
from runtime.records import one_of
from society.tools import queries, servers
from society.tools.records import Toolbox, ToolCall, ToolServer

router = Router(tags=["Tools"])


class ToolChoices(Body):
    allowed_tools: list[str] | None = Field(None, description="Ids of tools, or names of whole servers.")
    allowed_capabilities: list[str] | None = None
    step_up: dict[str, Any] | None = Field(
        None, description="Any of `default_tier`, `tool_tiers` and `timeout_seconds`."
    )


class CallFilter(Paging):
    seed_id: str | None = None
    show: Annotated[str, one_of("all", "waiting", "unreviewed")] = Field(
        "all", description="Tier 3 calls wait; tier 2 calls are reviewed."
    )
    everyone: bool = Field(False, description="Staff only: every owner's calls.")


class ToolServerChanges(Body):
    url: str | None = Field(None, description="For streamable HTTP.")
    command: list[str] | None = Field(None, description="For stdio: the program, then its arguments.")
    secrets: dict[str, str] | None = Field(None, description="A URL's headers, or a command's environment.")
    capability: str | None = None
    default_tier: int | None = Field(None, ge=1, le=3)
    tool_tiers: dict[str, int] | None = None
    is_active: bool | None = None


class NewToolServer(ToolServerChanges):
    name: str


@router.get("seeds/{seed_id}/tools", response=Toolbox)
def get_toolbox(request: UserRequest, seed_id: str) -> Toolbox:
    """Every tool, whether this seed may use it and at what tier, and whether its model can call any."""
    return queries.toolbox(owned_seed(seed_id, request.auth))


@router.patch("seeds/{seed_id}/tools", response=Toolbox)
def choose_tools(request: UserRequest, seed_id: str, body: ToolChoices) -> Toolbox:
    """What is left out stays as it is."""
    return queries.toolbox(update_seed(owned_seed(seed_id, request.auth), by=request.auth, **body.given()))


@router.get("tool-calls", response=Page[ToolCall])
def list_tool_calls(request: UserRequest, wanted: Query[CallFilter]) -> Page[ToolCall]:
    """The calls of the caller's seeds, refused ones included. Newest first."""
    seed = owned_seed(wanted.seed_id, request.auth) if wanted.seed_id else None
    calls = queries.calls(request.auth, seed=seed, show=wanted.show, everyone=wanted.everyone)
    return wanted.page(calls, ToolCall.of)


@router.get("tool-calls/{int:call_id}", response=ToolCall)
def get_tool_call(request: UserRequest, call_id: int) -> ToolCall:
    """In any state."""
    return ToolCall.of(tool_call_by_id(call_id, request.auth))


@router.post("tool-calls/{int:call_id}/approve", response=ToolCall)
def approve_tool_call(request: UserRequest, call_id: int) -> ToolCall:
    """A waiting call then runs, once. Approving twice changes nothing."""
    return ToolCall.of(step_up.approve(tool_call_by_id(call_id, request.auth), by=request.auth))


@router.post("tool-calls/{int:call_id}/deny", response=ToolCall)
def deny_tool_call(request: UserRequest, call_id: int) -> ToolCall:
    """The seed goes on without it."""
    return ToolCall.of(step_up.deny(tool_call_by_id(call_id, request.auth), by=request.auth))


@router.post("tool-calls/{int:call_id}/review", response=ToolCall)
def review_tool_call(request: UserRequest, call_id: int) -> ToolCall:
    """Marks a tier 2 call as seen."""
    return ToolCall.of(step_up.review(tool_call_by_id(call_id, request.auth), by=request.auth))


@router.get("tool-servers", response=Page[ToolServer])
def list_tool_servers(request: UserRequest, paging: Query[Paging]) -> Page[ToolServer]:
    """Staff only. Oldest first, each with its tools and last error."""
    return paging.page(servers.seen_by(request.auth), ToolServer.of, "id")


@router.post("tool-servers", response={201: ToolServer})
def add_tool_server(request: UserRequest, body: NewToolServer) -> ToolServer:
    """Superusers only. Give a `url` or a `command`. Its tools are listed a moment later."""
    return ToolServer.of(servers.add_server(by=request.auth, **body.given()))


@router.get("tool-servers/{name}", response=ToolServer)
def get_tool_server(request: UserRequest, name: str) -> ToolServer:
    """Staff only."""
    return ToolServer.of(servers.by_name(name, request.auth))


@router.patch("tool-servers/{name}", response=ToolServer)
def update_tool_server(request: UserRequest, name: str, body: ToolServerChanges) -> ToolServer:
    """Superusers only. A new `url` or `command` needs its `secrets` given again."""
    server = servers.by_name(name, request.auth)
    return ToolServer.of(servers.update_server(server, by=request.auth, **body.given()))


@router.delete("tool-servers/{name}", response={204: None})
def remove_tool_server(request: UserRequest, name: str) -> None:
    """Superusers only. Its calls stay in the log."""
    servers.remove_server(servers.by_name(name, request.auth), by=request.auth)


@router.post("tool-servers/{name}/refresh", response={202: ToolServer})
def refresh_tool_server(request: UserRequest, name: str) -> ToolServer:
    """Staff only. Has its tools listed again."""
    server = servers.by_name(name, request.auth)
    servers.refresh_server(server, by=request.auth)
    return ToolServer.of(server)
