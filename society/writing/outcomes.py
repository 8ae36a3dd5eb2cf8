"""What becomes of a wish that gives no draft."""

from citizens.inference import calls
from feed.actions.signals import emit_stimulus
from runtime import clock
from runtime.llm.base import ModelError, Throttled
from society.life.signals import advance_signal
from society.models import Wish
from society.tools import errands

State = Wish.State
URGENT_TRIES = 3
FAULT_WAIT_SECONDS = 10
DROPPED = "Its draft was dropped."


def outlast_fault(wish: Wish, error: ModelError) -> None:
    """A model that did not take it up costs a wish no try. Nor does any fault cost the one introduction."""
    if isinstance(error, Throttled | calls.NoneCallable):
        wish.tries -= 1
        wish.save(update_fields=["tries"])
        close(wish, State.WAITING, calls.for_owner(error))
        return
    if wish.occasion == Wish.Occasion.INTRODUCTION:
        # The wait is for a prompt too long for what is left of a budget, which leaves the model callable.
        wish.tries, wish.not_before = wish.tries - 1, clock.after(seconds=FAULT_WAIT_SECONDS)
        wish.save(update_fields=["tries", "not_before"])
    try_again(wish, calls.for_owner(error))


def drop(wish: Wish, fault: object) -> None:
    try_again(wish, f"{DROPPED} {fault}")


def try_again(wish: Wish, reason: str) -> None:
    close(wish, State.WAITING if wish.urgent and wish.tries < URGENT_TRIES else State.SILENT, reason)


def close(wish: Wish, state: str, reason: str) -> None:
    wish.state, wish.reason = state, reason[:300]
    wish.save(update_fields=["state", "reason"])
    if wish.errand_id:
        errands.cancel(wish.errand_id)
    if wish.stimulus:
        emit_stimulus(wish.stimulus)
        if wish.occasion == Wish.Occasion.SIGNAL:
            advance_signal.enqueue(signal=wish.stimulus.pk)
