"""An owner's say over tool calls: before those of tier 3, and after those of tier 2."""

from django.db.models import QuerySet

from accounts.access import require_owner
from accounts.models import User
from moderation import queries
from moderation.models import ToolCall
from runtime import clock, hooks
from runtime.live.events import emit
from runtime.refusals import Refusal
from runtime.transactions import write

State = ToolCall.State


@write()
def approve(call: ToolCall, *, by: User) -> ToolCall:
    """It runs once, with the arguments on record. Approving it again changes nothing."""
    if _decide(call, by, approving=True):
        hooks.run_tool(call=call.pk)
    return call


@write()
def deny(call: ToolCall, *, by: User) -> ToolCall:
    """Denying it again changes nothing."""
    if _decide(call, by, approving=False):
        hooks.advance_errand(errand=call.errand)
    return call


def _decide(call: ToolCall, by: User, *, approving: bool) -> bool:
    """False if it was already decided this way."""
    require_owner(by, call.seed.owner_id)
    call.refresh_from_db()
    if call.decided_at and approving == (call.state != State.DENIED):
        return False
    if call.standing == State.EXPIRED:
        raise Refusal("call_expired", "That call is no longer waiting, and was not run.", status=409)
    if call.state != State.WAITING:
        raise Refusal("call_not_waiting", f"That call is not waiting: it is {call.state}.", status=409)
    call.state, call.decided_by, call.decided_at = State.READY, by, clock.now()
    if not approving:
        call.state, call.code, call.reason = State.DENIED, "denied", "Its owner denied it."
    call.save()
    emit("queue", user_id=call.seed.owner_id)
    return True


@write()
def expire(calls: QuerySet[ToolCall], reason: str) -> None:
    for call in calls.select_related("seed"):
        call.state, call.code, call.reason = State.EXPIRED, "expired", reason
        call.save()
        emit("queue", user_id=call.seed.owner_id)


@write()
def review(call: ToolCall, *, by: User) -> ToolCall:
    """Reviewing it again changes nothing."""
    require_owner(by, call.seed.owner_id)
    queries.unreviewed(ToolCall.objects.filter(pk=call.pk)).update(reviewed_at=clock.now())
    call.refresh_from_db()
    if call.reviewed_at is None:
        raise Refusal("nothing_to_review", "Only a tier 2 call that has run is reviewed.", status=409)
    return call
