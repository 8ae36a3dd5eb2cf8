"""What becomes of a call that a model asks for. Nothing that the model says has a part in these rules."""

import json
from collections.abc import Sequence
from datetime import timedelta

from pydantic_core import from_json

from citizens.models import Citizen, Seed
from feed.news.text import plain, shorten
from moderation import queries
from moderation.models import ToolCall
from moderation.models.step_up import APPROVED
from runtime import clock, hooks
from runtime.live.events import emit
from runtime.llm.base import FunctionCall
from runtime.rates import require_room
from runtime.refusals import Refusal
from society.models.tools import Errand

from . import catalogue, screening
from .tool import Tool

State = ToolCall.State
CALLS_A_ROUND = 4
MOST_LOGGED = 20
"""Of one round. A model that loops can ask for hundreds."""
MAX_ARGUMENTS = 20_000
MOST_WAITING = 5
CALLS_AN_HOUR = 120
"""Above tier 1, for one seed."""
REPEATED = "repeated"
TAINTED = "The task or an earlier result looked like an attempt to redirect the seed."


def examine(errand: Errand, asked: Sequence[FunctionCall], earlier: Sequence[ToolCall]) -> list[ToolCall]:
    """One round's calls, to `admit`. May call the auditor model, so never call this in a transaction."""
    seed, calls = errand.seed, list[ToolCall]()
    tools = {tool.function.name: tool for tool in catalogue.all_tools(seed)}
    tainted = errand.suspicious or any(call.suspicion for call in earlier)
    for wanted in asked[:MOST_LOGGED]:
        tool = tools.get(wanted.name)
        call = ToolCall(
            seed=seed,
            errand=errand.pk,
            about=shorten(plain(errand.task), 300),
            tool=tool.id if tool else plain(wanted.name)[:200],
            arguments_json=_canonical(wanted.arguments),
        )
        try:
            tool = permitted(seed, tool, call)
            _require_novelty(call, earlier, calls)
        except Refusal as refusal:
            refuse(call, refusal)
        else:
            call.tier = catalogue.tier_of(seed, tool)
            if tool.outbound:
                call.flags = [TAINTED] * tainted + screening.doubts_about(seed, call.arguments)
                call.tier = APPROVED if call.flags else call.tier
        calls.append(call)
    return calls


def admit(call: ToolCall) -> None:
    """Store an examined call, and queue it for a worker or for its owner. Use within a `write()`."""
    if call.tier:
        try:
            _require_room(call)
        except Refusal as refusal:
            refuse(call, refusal)
        else:
            call.state = State.READY
    if call.state == State.READY and call.tier == APPROVED:
        hold(call)
        return
    call.save()
    if call.state == State.READY:
        hooks.run_tool(call=call.pk)


def hold(call: ToolCall) -> None:
    call.tier, call.state = APPROVED, State.WAITING
    call.expires_at = clock.after(seconds=call.seed.step_up_rules.timeout_seconds)
    call.save()
    emit("queue", user_id=call.seed.owner_id)


def refuse(call: ToolCall, refusal: Refusal) -> None:
    call.state, call.code, call.reason = State.REFUSED, refusal.code, refusal.message


def permitted(seed: Seed, tool: Tool | None, call: ToolCall) -> Tool:
    """Asked when the model wants a call, and again just before it runs."""
    from jsonschema import Draft202012Validator
    from jsonschema.validators import validator_for
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    if tool is None:
        raise Refusal("tool_unknown", "There is no such tool.")
    if refusal := catalogue.bar(seed, tool):
        raise refusal
    stopped = (Citizen.State.SUSPENDED, Citizen.State.RETIRED)
    if not seed.owner.is_active or (hasattr(seed, "citizen") and seed.citizen.state in stopped):
        raise Refusal("seed_stopped", "The seed's citizen or owner is no longer active.")
    if not isinstance(call.arguments, dict):
        raise Refusal("bad_arguments", f"Give a JSON object of at most {MAX_ARGUMENTS:,} characters.")
    # Without a registry of its own, the library would fetch any address that a schema refers to.
    validator = validator_for(tool.parameters, Draft202012Validator)(tool.parameters, registry=Registry())
    try:
        fault = next(validator.iter_errors(call.arguments), None)
    except (Unresolvable, RecursionError):
        raise Refusal("bad_arguments", "The arguments cannot be checked against its schema.") from None
    if fault:
        raise Refusal("bad_arguments", plain(f"{fault.json_path[:100]}: {fault.message[-300:]}."))
    return tool


def _canonical(arguments: str) -> str:
    """ASCII, so that any database stores it exactly. What is not a JSON object becomes a JSON text."""
    try:
        if len(arguments) <= MAX_ARGUMENTS and isinstance(parsed := from_json(arguments.encode()), dict):
            return json.dumps(parsed, sort_keys=True, allow_nan=False)
    except ValueError:
        pass
    return json.dumps(plain(arguments[:500]))


def _require_novelty(call: ToolCall, earlier: Sequence[ToolCall], siblings: Sequence[ToolCall]) -> None:
    if any((c.tool, c.arguments_json) == (call.tool, call.arguments_json) for c in [*earlier, *siblings]):
        raise Refusal(REPEATED, "It has already asked for exactly this.")
    if len(siblings) >= CALLS_A_ROUND:
        raise Refusal("too_many_calls", f"A round has at most {CALLS_A_ROUND} calls.")


def _require_room(call: ToolCall) -> None:
    calls = call.seed.tool_calls.all()
    if call.tier == APPROVED and queries.waiting(calls).count() >= MOST_WAITING:
        raise Refusal("too_many_calls", f"{MOST_WAITING} of its calls are already waiting for its owner.")
    if call.tier != 1:
        made = calls.filter(tier__gt=1).exclude(state=State.REFUSED)
        rule = f"A seed makes at most {CALLS_AN_HOUR} calls above tier 1 in an hour"
        require_room(made, "created_at", CALLS_AN_HOUR, timedelta(hours=1), "too_many_calls", rule)
