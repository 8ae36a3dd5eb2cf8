"""The tools that there are, and which of them a seed may use at what tier."""

from functools import partial
from typing import Any

from citizens.models import Seed
from citizens.safeguards import MAX_TOOLS
from runtime.refusals import Refusal
from society.models.tools import ToolServer

from . import builtin, mcp_client, servers
from .tool import Tool


def all_tools(seed: Seed) -> list[Tool]:
    served = [
        Tool(
            f"{server.name}.{listed['name']}",
            listed["description"],
            listed["parameters"],
            partial(_call, server, listed["name"]),
            tier=server.tier_of(listed["name"]),
            capability=server.capability,
            outbound=True,
            server=server.name,
        )
        for server in ToolServer.objects.filter(is_active=True).order_by("name")
        for listed in server.tools
    ]
    return builtin.tools_of(seed) + served


def is_allowed(seed: Seed, tool: Tool) -> bool:
    """A server's name allows all its tools."""
    return tool.id in seed.allowed_tools or bool(tool.server and tool.server in seed.allowed_tools)


def bar(seed: Seed, tool: Tool) -> Refusal | None:
    """Why the seed may not use it."""
    if not is_allowed(seed, tool):
        return Refusal("tool_not_allowed", "This is not one of the seed's allowed tools.")
    if tool.capability and tool.capability not in seed.allowed_capabilities:
        return Refusal("capability_missing", f"It needs {tool.capability}, which the seed is not granted.")
    return Refusal("tool_unavailable", tool.lack) if tool.lack else None


def usable(seed: Seed) -> list[Tool]:
    if not seed.allowed_tools:
        return []
    return [tool for tool in all_tools(seed) if not bar(seed, tool)][:MAX_TOOLS]


def tier_of(seed: Seed, tool: Tool) -> int:
    rules = seed.step_up_rules
    raised = (rules.tool_tiers.get(name, 1) for name in (tool.id, tool.server))
    return max(tool.tier, rules.default_tier, *raised)


def _call(server: ToolServer, name: str, /, **arguments: Any) -> str:
    row = ToolServer.objects.filter(pk=server.pk)
    try:
        text, failed = mcp_client.call_tool(servers.connection_of(server), name, arguments)
    except mcp_client.ServerFault as fault:
        row.update(last_error=str(fault))
        message = "Its server gave no answer, so it may or may not have taken effect. Staff can see why."
        raise Refusal("server_failed", message) from None
    if server.last_error:
        row.update(last_error="")
    if failed:
        raise Refusal("tool_failed", text or "The tool reported an error.")
    return text
