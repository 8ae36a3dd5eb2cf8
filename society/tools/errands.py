"""An errand is a seed's tool rounds before it writes something. It is rows and jobs, so nothing waits on it.

    errand = errands.begin(seed, "Summarise this week's news on tides.", then=advance_task.call(task=7))

With None, the seed has no tool that it can use now: write at once. Otherwise keep `errand.pk` and return.
When the rounds are over, however they end, `then` is queued once.
That may be as late as `errands.longest(seed)`, since a tier 3 call waits for the seed's owner. There,

    errands.findings(errand_id)

gives what the tools returned, by tool. Malicious results are left out, and suspicious ones not.
A call that was refused or failed is there too, so that the model does not take it for done.
`errands.calls_of(errand_id)` is the log, and `errands.cancel(errand_id)` ends it with no job queued.
An errand makes at most `MAX_ROUNDS` calls of the router model, entered in the ledger as `tools`.

Never give it a private signal, or anything else that must not reach a tool or the seed's owner.
"""

from datetime import timedelta

from django.db.models import QuerySet

from citizens.inference.availability import Availability
from citizens.models import Seed
from moderation.actions import step_up
from moderation.models import ToolCall
from runtime import clock, jobs
from runtime.llm import urgency
from runtime.llm.urgency import Urgency
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import storable
from society.models import Wish
from society.models.tools import Errand

from . import catalogue, choosing, gate, screening

State = ToolCall.State
MAX_ROUNDS = 3
MAX_TASK = 6000
PATIENCE_MINUTES = 3
PAUSE_SECONDS = 30
"""How often work looks to see whether the network has been resumed."""
SLACK = timedelta(hours=1)
"""For the model and the tools to do their part."""
_SETBACKS: dict[str, str] = {
    State.REFUSED: "the call was refused, and did not run",
    State.DENIED: "the call was denied, and did not run",
    State.EXPIRED: "the call was not approved in time, and did not run",
    State.FAILED: "the call failed",
}


def is_possible(seed: Seed) -> bool:
    return bool(catalogue.usable(seed)) and not choosing.inability(choosing.router_of(seed))


@write()
def begin(seed: Seed, task: str, /, *, then: jobs.Call) -> Errand | None:
    if not is_possible(seed):
        return None
    errand = Errand(
        seed=seed, task=storable(task)[:MAX_TASK], model=choosing.router_of(seed), sequel=list(then)
    )
    try:
        errand.suspicious = bool(screening.suspicion_of(seed, errand.task))
    except Refusal as refusal:
        finish(errand, refusal.message)
    else:
        errand.save()
        choose_tools.enqueue(errand=errand.pk)
    return errand


def longest(seed: Seed) -> timedelta:
    return MAX_ROUNDS * timedelta(seconds=seed.step_up_rules.timeout_seconds) + SLACK


def calls_of(errand_id: int) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(errand=errand_id).order_by("id")


def findings(errand_id: int | None) -> tuple[tuple[str, str], ...]:
    done = calls_of(errand_id).filter(state=State.DONE) if errand_id else ()
    # Without its reason, which may hold a server's words. Results come last, where a short prompt keeps them.
    missed = {call.tool: f"Nothing: {_SETBACKS[call.state]}." for call in setbacks(errand_id)}
    return (*missed.items(), *((call.tool, call.result) for call in done if call.result))


def setbacks(errand_id: int | None) -> list[ToolCall]:
    """The calls that came to nothing, but for repeats and slips that the model put right."""
    made = list(calls_of(errand_id)) if errand_id else []
    worked = {call.tool for call in made if call.state == State.DONE}
    return [
        call
        for call in made
        if call.state in _SETBACKS
        and call.code != gate.REPEATED
        and not (call.code == "bad_arguments" and call.tool in worked)
    ]


@write()
def cancel(errand_id: int) -> None:
    """A call that is approved already still runs."""
    Errand.objects.filter(pk=errand_id).update(state=Errand.State.OVER)
    unstarted = calls_of(errand_id).filter(state__in=[State.WAITING, State.READY], decided_at=None)
    step_up.expire(unstarted, "The work that it was for has ended.")


@jobs.slow("society.choose_tools", queue="model", lease_seconds=900)
def choose_tools(*, errand: int) -> jobs.Commit:
    choosing_now = Errand.objects.filter(pk=errand, state=Errand.State.CHOOSING)
    if (row := choosing_now.select_related("seed__owner", "seed__citizen").first()) is None:
        return lambda: None
    earlier = list(calls_of(errand))
    if seconds := _wait(row, earlier):
        return choose_tools.later(seconds, errand=errand)
    for_a_signal = Wish.objects.filter(errand=row, occasion=Wish.Occasion.SIGNAL).exists()
    with urgency.of(Urgency.PERSON if for_a_signal else Urgency.ORDINARY):
        asked, fault = choosing.choose(row, earlier)
    if fault and (seconds := _wait(row, earlier)):
        return choose_tools.later(seconds, errand=errand)
    calls = gate.examine(row, asked, earlier)

    def commit() -> None:
        if not choosing_now.exists():
            return
        for call in calls:
            gate.admit(call)
        row.rounds += 1
        if all(call.code == gate.REPEATED for call in calls):
            finish(row, fault)
        else:
            row.state = Errand.State.CALLING
            row.save()
            advance(errand=errand)

    return commit


def _wait(errand: Errand, earlier: list[ToolCall]) -> int:
    """Seconds until its model is worth asking, or 0 to go on now."""
    network = Network.current()
    if network.paused:
        return PAUSE_SECONDS
    moved_at = max([errand.created_at, *(call.started_at for call in earlier if call.started_at)])
    patient = moved_at > clock.ago(minutes=PATIENCE_MINUTES)
    return 5 if patient and Availability(network).worth_waiting([errand.model], errand.seed.owner_id) else 0


@jobs.quick("society.advance_errand")
def advance(*, errand: int) -> None:
    """Runs whenever one of its calls is settled, and when one times out."""
    calls = calls_of(errand)
    overdue = calls.filter(state=State.WAITING, expires_at__lte=clock.now())
    step_up.expire(overdue, "Nobody approved it in time, so it was denied.")
    made = list(calls)
    if deadlines := [call.expires_at for call in made if call.state == State.WAITING and call.expires_at]:
        advance.enqueue_at(min(deadlines), errand=errand)
        return
    row = Errand.objects.filter(pk=errand, state=Errand.State.CALLING).first()
    if row is None or any(call.is_unsettled for call in made):
        return
    # After a no, another round would only let the model ask its owner again in other words.
    if row.rounds >= MAX_ROUNDS or any(call.state in (State.DENIED, State.EXPIRED) for call in made):
        finish(row)
    else:
        row.state = Errand.State.CHOOSING
        row.save()
        choose_tools.enqueue(errand=errand)


def finish(errand: Errand, fault: str = "") -> None:
    errand.state, errand.fault = Errand.State.OVER, fault
    errand.save()
    jobs.enqueue(jobs.Call(*errand.sequel))
