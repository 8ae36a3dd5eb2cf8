"""`network.tools`"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from citizens.actions.seeds import update_seed
from moderation import models
from moderation.actions import step_up as decisions
from moderation.queries import tool_call_by_id
from society.models import tools
from society.tools import queries, servers
from society.tools.records import Toolbox, ToolCall, ToolServer

from .caller import Part, SeedRef
from .paging import iterate


class Tools(Part):
    def of(self, seed: SeedRef) -> Toolbox:
        return queries.toolbox(self._caller.seed(seed))

    def choose(
        self,
        seed: SeedRef,
        *,
        allowed_tools: Sequence[str] | None = None,
        allowed_capabilities: Sequence[str] | None = None,
        step_up: Mapping[str, Any] | None = None,
    ) -> Toolbox:
        changed = update_seed(
            self._caller.seed(seed),
            by=self._caller.user,
            allowed_tools=allowed_tools,
            allowed_capabilities=allowed_capabilities,
            step_up=step_up,
        )
        return queries.toolbox(changed)

    def calls(
        self, seed: SeedRef | None = None, *, show: str = "all", everyone: bool = False
    ) -> Iterator[ToolCall]:
        row = self._caller.seed(seed) if seed else None
        return iterate(queries.calls(self._caller.user, seed=row, show=show, everyone=everyone), ToolCall.of)

    def get_call(self, call: ToolCall | int) -> ToolCall:
        return ToolCall.of(self._call(call))

    def approve(self, call: ToolCall | int) -> ToolCall:
        return ToolCall.of(decisions.approve(self._call(call), by=self._caller.user))

    def deny(self, call: ToolCall | int) -> ToolCall:
        return ToolCall.of(decisions.deny(self._call(call), by=self._caller.user))

    def review(self, call: ToolCall | int) -> ToolCall:
        return ToolCall.of(decisions.review(self._call(call), by=self._caller.user))

    def servers(self) -> Iterator[ToolServer]:
        return iterate(servers.seen_by(self._caller.user), ToolServer.of, "id")

    def get_server(self, server: ToolServer | str) -> ToolServer:
        return ToolServer.of(self._server(server))

    def add_server(self, name: str, **settings: Any) -> ToolServer:
        return ToolServer.of(servers.add_server(name, by=self._caller.user, **settings))

    def update_server(self, server: ToolServer | str, **changes: Any) -> ToolServer:
        return ToolServer.of(servers.update_server(self._server(server), by=self._caller.user, **changes))

    def refresh_server(self, server: ToolServer | str) -> None:
        servers.refresh_server(self._server(server), by=self._caller.user)

    def remove_server(self, server: ToolServer | str) -> None:
        servers.remove_server(self._server(server), by=self._caller.user)

    def _call(self, call: ToolCall | int) -> models.ToolCall:
        return tool_call_by_id(call if isinstance(call, int) else call.id, self._caller.user)

    def _server(self, server: ToolServer | str) -> tools.ToolServer:
        return servers.by_name(server if isinstance(server, str) else server.name, self._caller.user)
