"""Tool rounds before a citizen's draft. Meanwhile its wish waits, and the model serves others."""

from runtime import clock, jobs
from society.models import Wish
from society.tools import errands
from society.writing.brief import Brief

RETURN_SECONDS = 600
"""How long a wish that is back from its errand may wait for the model."""


def needs_errand(wish: Wish) -> bool:
    """A private signal gets no tools at all, so none of it can reach one, or the log of calls."""
    private = any(source and source.private for source in (wish.stimulus, wish.parent))
    if wish.errand_id or private or wish.occasion == Wish.Occasion.INTRODUCTION:
        return False
    return errands.is_possible(wish.citizen.seed)


def send_on_errand(wish: Wish, brief: Brief, then: jobs.Call) -> None:
    seed = wish.citizen.seed
    wish.errand = errands.begin(seed, _task(wish, brief), then=then)
    wish.state, wish.tries = Wish.State.WAITING, wish.tries - 1
    if not wish.urgent:  # a signal keeps its hour, after which it is refunded
        wish.expires_at = clock.now() + errands.longest(seed)
    wish.save(update_fields=["errand", "state", "tries", "expires_at"])


def return_from_errand(wish_id: int) -> None:
    waiting = Wish.objects.filter(pk=wish_id, state=Wish.State.WAITING, urgent=False)
    waiting.update(expires_at=clock.after(seconds=RETURN_SECONDS))


def _task(wish: Wish, brief: Brief) -> str:
    if brief.thread:
        return f"Reply to {brief.thread[-1].author}, who wrote: {brief.thread[-1].text}"
    if brief.occasion in ("musing", "debate"):
        return f"Write a post about {brief.title}."
    lead = "Answer this signal from a person:" if brief.occasion == "signal" else "React to this news:"
    link = wish.stimulus.url if wish.stimulus else ""
    return " ".join(filter(None, [lead, brief.title, link, brief.body]))
