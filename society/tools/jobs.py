"""The slow halves of an errand: asking the model on its queue, and running a tool away from it."""

from functools import partial

from citizens.inference.outlook import Outlook
from moderation.models import ToolCall
from moderation.models.step_up import APPROVED
from runtime import clock, jobs
from runtime.live.events import publish
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import storable
from society.models.tools import Errand

from . import catalogue, choosing, errands, gate, screening
from .tool import Tool

State = ToolCall.State
MAX_RESULT = 4000
PATIENCE_MINUTES = 3
INTERRUPTED = "It was interrupted, and may or may not have taken effect. It will not be run again."


@jobs.slow("society.choose_tools", queue="model", lease_seconds=900)
def choose_tools(errand: int) -> jobs.Commit:
    choosing_now = Errand.objects.filter(pk=errand, state=Errand.State.CHOOSING)
    if (row := choosing_now.select_related("seed__owner", "seed__citizen").first()) is None:
        return lambda: None
    earlier = list(errands.calls_of(errand))
    if seconds := _wait(row, earlier):
        return jobs.later("society.choose_tools", seconds, errand=errand)
    asked, fault = choosing.choose(row, earlier)
    if fault and (seconds := _wait(row, earlier)):
        return jobs.later("society.choose_tools", seconds, errand=errand)
    calls = gate.examine(row, asked, earlier)

    def commit() -> None:
        if not choosing_now.exists():
            return
        for call in calls:
            gate.admit(call)
        row.rounds += 1
        if all(call.code == gate.REPEATED for call in calls):
            errands.finish(row, fault)
        else:
            row.state = Errand.State.CALLING
            row.save()
            errands.advance(errand)

    return commit


def _wait(errand: Errand, earlier: list[ToolCall]) -> int:
    """Seconds until its model is worth asking, or 0 to go on now."""
    network = Network.current()
    if network.paused:
        return errands.PAUSE_SECONDS
    moved_at = max([errand.created_at, *(call.started_at for call in earlier if call.started_at)])
    patient = moved_at > clock.ago(minutes=PATIENCE_MINUTES)
    return 5 if patient and Outlook(network).worth_waiting([errand.model], errand.seed.owner_id) else 0


@jobs.slow("society.run_tool", queue="network", lease_seconds=300)
def run_tool(call: int) -> jobs.Commit:
    row = ToolCall.objects.select_related("seed__owner", "seed__citizen").filter(pk=call).first()
    if row is None:
        return lambda: None
    if Network.current().paused:
        return jobs.later("society.run_tool", errands.PAUSE_SECONDS, call=call)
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
        publish("queue", user_id=call.seed.owner_id)
    errands.advance(call.errand)
