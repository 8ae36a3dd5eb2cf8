"""Running a tool, at most once, away from the model's queue."""

from functools import partial

from moderation.models import ToolCall
from moderation.models.step_up import APPROVED
from runtime import clock, jobs
from runtime.live.events import emit
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import storable

from . import catalogue, errands, gate, screening
from .tool import Tool

State = ToolCall.State
MAX_RESULT = 4000
INTERRUPTED = "It was interrupted, and may or may not have taken effect. It will not be run again."


@jobs.slow("society.run_tool", queue="network", lease_seconds=300)
def run_tool(*, call: int) -> jobs.Commit:
    row = ToolCall.objects.select_related("seed__owner", "seed__citizen").filter(pk=call).first()
    if row is None:
        return lambda: None
    if Network.current().paused:
        return run_tool.later(errands.PAUSE_SECONDS, call=call)
    if tool := _start(row):
        try:
            row.state, row.result = State.DONE, _screened(row, _output(row, tool))
        except Refusal as refusal:
            row.state, row.code, row.reason = State.FAILED, refusal.code, refusal.message
    return partial(_settle, row, ran=tool is not None)


@write()
def _start(call: ToolCall) -> Tool | None:
    """Commits "running" before the tool is touched, so a second attempt at the job cannot run it again."""
    call.refresh_from_db()
    if call.state == State.RUNNING:
        call.state, call.code, call.reason = State.FAILED, "interrupted", INTERRUPTED
        call.save()
    if call.state != State.READY:
        return None
    seed = call.seed
    try:
        tool = gate.permitted(
            seed, next((t for t in catalogue.all_tools(seed) if t.id == call.tool), None), call
        )
    except Refusal as refusal:
        gate.refuse(call, refusal)
        call.save()
        return None
    call.tier = max(call.tier or 1, catalogue.tier_of(seed, tool))
    if call.tier == APPROVED and call.decided_at is None:
        gate.hold(call)
        return None
    call.state, call.started_at = State.RUNNING, clock.now()
    call.save()
    return tool


def _output(call: ToolCall, tool: Tool) -> str:
    try:
        return tool.run(**call.arguments)
    except Refusal as refusal:  # a tool's complaint reaches the model too
        raise Refusal(refusal.code, _screened(call, refusal.message)) from None


def _screened(call: ToolCall, text: str) -> str:
    kept = storable(text[:MAX_RESULT])
    call.suspicion = screening.suspicion_of(call.seed, kept)
    return kept


def _settle(call: ToolCall, *, ran: bool) -> None:
    if ran:
        outcome = {name: getattr(call, name) for name in ("state", "code", "reason", "result", "suspicion")}
        ToolCall.objects.filter(pk=call.pk).update(**outcome)
    if call.tier != 1:
        emit("queue", user_id=call.seed.owner_id)
    errands.advance(errand=call.errand)
