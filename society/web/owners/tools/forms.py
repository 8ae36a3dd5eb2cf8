"""Choosing a seed's tools, capabilities and tiers."""

from itertools import groupby
from typing import Any, NamedTuple

from django import forms
from django.forms import BoundField
from django.http import QueryDict

from runtime.edits import EditForm
from society.tools.records import Tool, Toolbox
from society.tools.tool import WEB_ACCESS

TIERS = [(1, "1: runs alone"), (2, "2: you review it afterwards"), (3, "3: waits for you")]
FLOORS = [(1, "Each tool's own"), (2, "At least 2"), (3, "Always 3")]


class Row(NamedTuple):
    id: str
    tool: Tool | None
    """None for a whole server."""
    allowed: bool
    tier: BoundField


class ToolsForm(EditForm, forms.Form):
    """What the seed names that does not exist here, as an imported one may, stays until it is unticked."""

    allowed_tools = forms.MultipleChoiceField(required=False)
    allowed_capabilities = forms.MultipleChoiceField(
        label="Capabilities",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="A tool that needs one works only once it is granted.",
    )
    default_tier = forms.TypedChoiceField(label="Tier of all tools", choices=FLOORS, coerce=int)
    timeout_seconds = forms.IntegerField(
        label="Seconds that a tier 3 call waits",
        min_value=10,
        max_value=604_800,
        help_text="It is denied after that. From 10 seconds to a week.",
    )

    def __init__(self, toolbox: Toolbox, data: QueryDict | None) -> None:
        super().__init__(data, initial={**toolbox.model_dump(), **toolbox.step_up.model_dump()})
        self.toolbox = toolbox
        servers = {tool.server: 1 for tool in toolbox.tools if tool.server}
        self._own = servers | {tool.id: tool.own_tier for tool in toolbox.tools}
        self.missing = [name for name in toolbox.allowed_tools if name not in self._own]
        self._offer("allowed_tools", [*self._own, *self.missing])
        needed = [tool.capability for tool in toolbox.tools if tool.capability]
        self._offer("allowed_capabilities", [WEB_ACCESS, *needed, *toolbox.allowed_capabilities])
        for name, own in self._own.items():
            self.fields[f"tier:{name}"] = forms.TypedChoiceField(
                choices=FLOORS if name in servers else TIERS[own - 1 :],
                coerce=int,
                required=False,
                initial=max(own, self._raised.get(name, 1)),
                widget=forms.Select({"aria-label": f"Tier of {name}"}),
            )

    @property
    def _raised(self) -> dict[str, int]:
        return self.toolbox.step_up.tool_tiers

    def _offer(self, field: str, names: list[str]) -> None:
        self.fields[field].choices = [(name, name) for name in dict.fromkeys(names)]  # type: ignore[attr-defined]

    def groups(self) -> list[tuple[str, list[Row]]]:
        """The built-in tools, then each server's."""
        ticked = self["allowed_tools"].value() or []

        def row(name: str, tool: Tool | None) -> Row:
            return Row(name, tool, name in ticked, self[f"tier:{name}"])

        return [
            (server, ([row(server, None)] if server else []) + [row(tool.id, tool) for tool in tools])
            for server, tools in groupby(self.toolbox.tools, lambda tool: tool.server)
        ]

    def changes(self) -> dict[str, Any]:
        given, tiers = self.cleaned_data, dict(self._raised)
        for name, own in self._own.items():
            if (tier := given[f"tier:{name}"]) and f"tier:{name}" in self.changed_data:
                tiers[name] = tier if tier > own else 1
        rules = {name: given[name] for name in ("default_tier", "timeout_seconds")}
        return {
            "allowed_tools": given["allowed_tools"],
            "allowed_capabilities": given["allowed_capabilities"],
            "step_up": rules | {"tool_tiers": {name: tier for name, tier in tiers.items() if tier > 1}},
        }
