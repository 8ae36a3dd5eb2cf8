"""Talking to an MCP server through the official SDK, which is imported when first used, for its memory.

Each use is a session of its own, so nothing that one seed does stays in a server's session for another.
"""

import json
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

from runtime.http import THIS_MACHINE
from runtime.validation import storable

if TYPE_CHECKING:
    from mcp import Client

TIMEOUT_SECONDS = 60.0
MOST_TOOLS = 200
SHORTEST_SECRET = 8
"""Hiding a shorter value, such as `true`, would garble ordinary text."""

Result = TypeVar("Result")


@dataclass(frozen=True)
class Connection:
    """Has a `url`, whose `secrets` are headers, or a `command`, whose `secrets` are its environment."""

    url: str = field(default="", repr=False)
    command: list[str] = field(default_factory=list, repr=False)
    secrets: dict[str, str] = field(default_factory=dict, repr=False)

    def hide(self, text: str) -> str:
        """A server may repeat a key that it was given."""
        address = urlsplit(self.url)
        values = [*self.secrets.values(), *dict(parse_qsl(address.query)).values(), address.password or ""]
        pieces = {piece for value in values for piece in (value, *value.split()[-1:])}
        for piece in sorted(pieces, key=len, reverse=True):
            if len(piece) >= SHORTEST_SECRET:
                text = text.replace(piece, "[secret]")
        return storable(text)


class ServerFault(Exception):
    """The server gave no answer. The message is for staff."""


def list_tools(connection: Connection) -> list[dict[str, Any]]:
    async def walk(client: "Client") -> list[dict[str, Any]]:
        page = await client.list_tools()
        tools = list(page.tools)
        while page.next_cursor and len(tools) <= MOST_TOOLS:
            page = await client.list_tools(cursor=page.next_cursor)
            tools += page.tools
        return [
            {"name": each.name, "description": each.description or "", "parameters": each.input_schema}
            for each in tools
        ]

    return _in_session(connection, walk)


def call_tool(connection: Connection, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
    """What the tool said, and whether that is an error."""

    async def call(client: "Client") -> tuple[str, bool]:
        from mcp import MCPError
        from mcp.types import INVALID_PARAMS

        try:
            result = await client.call_tool(name, arguments)
        except MCPError as error:
            if error.code != INVALID_PARAMS:
                raise
            return error.message, True
        text = "\n".join(map(_text, result.content))
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        return text, result.is_error

    text, failed = _in_session(connection, call)
    return connection.hide(text), failed


def _text(block: Any) -> str:
    source = block.resource if block.type == "resource" else block
    if block.type == "resource_link":
        return f"{block.name}: {block.uri}"
    return str(getattr(source, "text", f"({block.type} content left out)"))


def _in_session(connection: Connection, work: Callable[["Client"], Awaitable[Result]]) -> Result:
    import anyio

    answers: list[Result] = []

    async def session(errors: Any) -> None:
        with anyio.fail_after(TIMEOUT_SECONDS):
            async with _client(connection, errors) as client:
                answers.append(await work(client))

    # On its own thread, since the caller's may already run an event loop.
    with tempfile.TemporaryFile("w+", errors="replace") as errors, ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(anyio.run, session, errors).result()
        except Exception as error:  # the SDK has no one class for its own, its transports' and the server's
            if not answers:  # a session that ends badly does not take back its answer
                errors.seek(0)
                last_line = errors.read(1_000_000).strip().rpartition("\n")[2]
                words = _explain(error) + (last_line and f" Its last words: {last_line}")
                raise ServerFault(connection.hide(words)[:500]) from None
    return answers[0]


@asynccontextmanager
async def _client(connection: Connection, errors: Any) -> AsyncIterator["Client"]:
    import httpx2
    from mcp import Client, StdioServerParameters
    from mcp.client.stdio import stdio_client
    from mcp.client.streamable_http import streamable_http_client

    async def note_status(response: httpx2.Response) -> None:
        """The SDK's own error does not tell a wrong key from a wrong address."""
        if response.is_error:
            errors.write(f"HTTP status {response.status_code}.\n")

    async with AsyncExitStack() as stack:
        if connection.url:
            proxied = urlsplit(connection.url).hostname not in THIS_MACHINE
            http = httpx2.AsyncClient(headers=connection.secrets, timeout=None, trust_env=proxied)
            http.event_hooks["response"].append(note_status)
            await stack.enter_async_context(http)
            transport = streamable_http_client(connection.url, http_client=http)
        else:
            program, *arguments = connection.command
            parameters = StdioServerParameters(command=program, args=arguments, env=connection.secrets)
            transport = stdio_client(parameters, errors)
        yield await stack.enter_async_context(Client(transport, validate_tool_results=False))


def _explain(error: BaseException) -> str:
    """A library's own words may quote the URL."""
    import httpx2
    from mcp import MCPError

    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    match error:
        case TimeoutError():
            return f"It did not answer within {TIMEOUT_SECONDS:g} seconds."
        case httpx2.TransportError():
            return "It could not be reached."
        case OSError():
            return f"It could not be started: {error.strerror}."
        case MCPError():
            return f"The session failed: {error.message.rstrip('.')}."
    return f"Its answer was not understood ({type(error).__name__})."
