"""Configuring MCP servers. Only a superuser may, since a server can be any program on this machine."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import PurePath
from typing import Any
from urllib.parse import urlsplit

from django.db.models import QuerySet

from accounts.access import require_staff
from accounts.models import User
from feed.news.text import web_link
from runtime import clock, jobs
from runtime.isolation import require_no_fork
from runtime.refusals import Refusal, forbidden, not_found
from runtime.sealing import seal, unseal
from runtime.transactions import write
from runtime.validation import InvalidField, clean_text, save_valid, storable
from society.models.tools import ToolServer

from . import builtin, mcp_client
from .mcp_client import MOST_TOOLS, Connection, ServerFault

MOST_SERVERS = 50
MAX_CONNECTION = 50_000
MAX_SCHEMA = 20_000
MAX_DESCRIPTION = 1000
_NAME = re.compile(r"[a-z][a-z0-9-]{0,29}")
_SECRET_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")


def seen_by(user: User) -> QuerySet[ToolServer]:
    require_staff(user)
    return ToolServer.objects.all()


def by_name(name: str, user: User) -> ToolServer:
    if (server := seen_by(user).filter(name=storable(name)).first()) is None:
        raise not_found("MCP server")
    return server


def connection_of(server: ToolServer) -> Connection:
    return Connection(**json.loads(unseal(server.sealed_connection)))


@write()
def add_server(name: str, *, by: User, **settings: Any) -> ToolServer:
    """Takes what `update_server` does. Its tools are listed a moment later."""
    _require_superuser(by)
    if not _NAME.fullmatch(name):
        raise InvalidField("name", "use up to 30 lower-case letters, digits and -, starting with a letter.")
    if name in builtin.IDS:
        raise InvalidField("name", f"{name} is a built-in tool.")
    if ToolServer.objects.count() >= MOST_SERVERS:
        raise Refusal("too_many_servers", f"A network has at most {MOST_SERVERS} MCP servers.", status=409)
    return update_server(ToolServer(name=name), by=by, **settings)


@write()
def update_server(
    server: ToolServer,
    *,
    by: User,
    url: str | None = None,
    command: Sequence[str] | None = None,
    secrets: Mapping[str, str] | None = None,
    capability: str | None = None,
    default_tier: int | None = None,
    tool_tiers: Mapping[str, int] | None = None,
    is_active: bool | None = None,
) -> ToolServer:
    """What is left out stays. A new `url` or `command` drops the secrets that were meant for the old one."""
    _require_superuser(by)
    if server.pk:
        server.refresh_from_db()
    reconnected = not server.pk or (url, command, secrets) != (None, None, None)
    if reconnected:
        if server.pk and url is None and command is None:
            before = connection_of(server)
            url, command = before.url, before.command
        _connect(server, _checked(url or "", command or [], {} if secrets is None else secrets))
    if capability is not None:
        server.capability = clean_text("capability", capability, 200, required=False)
    if tool_tiers is not None:
        server.tool_tiers = _checked_tiers(tool_tiers)
    server.default_tier = server.default_tier if default_tier is None else default_tier
    server.is_active = server.is_active if is_active is None else is_active
    save_valid(server)
    if reconnected:
        refresh_server(server, by=by)
    return server


@write()
def refresh_server(server: ToolServer, *, by: User) -> None:
    """Seeds are offered the tools of the last listing, so a server cannot add or reword one unasked."""
    require_staff(by)
    list_tools.enqueue(server=server.pk)


@write()
def remove_server(server: ToolServer, *, by: User) -> None:
    _require_superuser(by)
    ToolServer.objects.filter(pk=server.pk).delete()


def _require_superuser(user: User) -> None:
    if not user.is_superuser:
        raise forbidden("Only a superuser can configure an MCP server.")


def _checked(url: str, command: Sequence[str], secrets: Mapping[str, str]) -> Connection:
    require_no_fork()
    if bool(url) == bool(command):
        raise InvalidField("url", "give either a URL or a command.")
    if url and not web_link(url):
        raise InvalidField("url", "give an address that starts with http or https.")
    if isinstance(command, str) or not all(map(_is_line, command)) or (command and not command[0]):
        raise InvalidField("command", "give a list of texts: the program, then its arguments.")
    if not isinstance(secrets, Mapping) or not all(
        _SECRET_NAME.fullmatch(str(name)) and _is_line(value) and (command or value.isascii())
        for name, value in secrets.items()
    ):
        raise InvalidField("secrets", "give names of headers or variables, each with one line of text.")
    return Connection(web_link(url), list(command), dict(secrets))


def _is_line(value: object) -> bool:
    return isinstance(value, str) and value.isprintable()


def _connect(server: ToolServer, connection: Connection) -> None:
    if len(text := json.dumps(asdict(connection))) > MAX_CONNECTION:
        raise InvalidField("secrets", f"with the command, at most {MAX_CONNECTION:,} characters.")
    server.sealed_connection = seal(text)
    server.transport = ToolServer.Transport.HTTP if connection.url else ToolServer.Transport.STDIO
    server.target = (urlsplit(connection.url).hostname or PurePath(connection.command[0]).name)[:255] or "?"
    server.tools, server.listed_at, server.last_error = [], None, ""


def _checked_tiers(tiers: Mapping[str, int]) -> dict[str, int]:
    if (
        not isinstance(tiers, Mapping)
        or len(tiers) > MOST_TOOLS
        or not all(_is_line(name) and type(tier) is int and 1 <= tier <= 3 for name, tier in tiers.items())
    ):
        raise InvalidField("tool_tiers", f"give up to {MOST_TOOLS} names of tools, each with 1, 2 or 3.")
    return dict(tiers)


@jobs.slow("society.list_tools", queue="network", lease_seconds=180)
def list_tools(*, server: int) -> jobs.Commit:
    if (row := ToolServer.objects.filter(pk=server).first()) is None:
        return lambda: None
    unchanged = ToolServer.objects.filter(pk=server, sealed_connection=row.sealed_connection)
    try:
        connection = connection_of(row)
        listed = mcp_client.list_tools(connection)
    except (ServerFault, Refusal) as fault:
        return partial(unchanged.update, last_error=str(fault))
    kept = {
        tool["name"]: tool | {"description": connection.hide(tool["description"])[:MAX_DESCRIPTION]}
        for tool in listed[:MOST_TOOLS]
        if _is_usable(tool)
    }
    note = "" if len(kept) == len(listed) else "Some tools were left out: too many, too large or malformed."
    return partial(unchanged.update, tools=list(kept.values()), listed_at=clock.now(), last_error=note)


def _is_usable(tool: dict[str, Any]) -> bool:
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import validator_for

    schema, text = tool["parameters"], json.dumps(tool["parameters"])
    if not (_is_line(tool["name"]) and 0 < len(tool["name"]) <= 128 and schema.get("type") == "object"):
        return False
    if len(text) > MAX_SCHEMA or "\\u0000" in text:  # PostgreSQL cannot store that character
        return False
    try:
        validator_for(schema, Draft202012Validator).check_schema(schema)
    except SchemaError:
        return False
    return True
