"""What account deletion removes from the prompts of other owners' citizens."""

from collections.abc import Iterator

from django.db.models import Q, QuerySet

from accounts.models import User
from moderation.models import Draft
from runtime import clock
from runtime.models import Job
from society.tools.quotations import Quotations

from .newsroom import write_draft


def without(quotations: Quotations, drafts: QuerySet[Draft]) -> Iterator[Draft]:
    """Those whose prompts hold any of the quotations, with these taken out. Nothing is saved."""
    if quotations.since is None:
        return
    for draft in drafts.filter(created_at__gte=quotations.since).only("prompt").iterator():
        kept = [{**each, "content": quotations.out_of_prompt(each["content"])} for each in draft.prompt]
        if kept != draft.prompt:
            draft.prompt = kept
            yield draft


def erase(user: User, quotations: Quotations, suspects: QuerySet[Draft]) -> None:
    """A prompt to answer the user's post or signal goes whole; any other loses only what it quotes."""
    signals = user.signals.values("pk")
    Draft.objects.filter(
        Q(parent__author__seed__owner=user)
        | Q(stimulus__in=signals)
        | Q(parent__stimulus__in=signals)
        | Q(parent__root__stimulus__in=signals)
    ).update(prompt=[])
    Draft.objects.bulk_update(list(without(quotations, suspects)), ["prompt"], batch_size=100)
    # A draft that is being written was briefed before this, so its job starts again.
    write_draft.unfinished().update(state=Job.State.QUEUED, due_at=clock.now())
