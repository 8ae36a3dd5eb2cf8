"""What account deletion and retention remove."""

from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet

from accounts.models import User
from moderation.models import ToolCall
from society.models import Errand, Wish

from . import errands
from .quotations import ERASED, Quotations

_LISTING_POSTS = ("search-posts", "recall")
_ONLY_READING = (*_LISTING_POSTS, "search-news", "read-url")


def erase(user: User, quotations: Quotations) -> None:
    ToolCall.objects.filter(seed__owner=user).delete()
    Errand.objects.filter(seed__owner=user).delete()
    for errand in _errands_to_answer(user, quotations):
        errands.cancel(errand)
        Errand.objects.filter(pk=errand).update(task=ERASED, fault="")
        calls = errands.calls_of(errand)
        calls.update(about=ERASED, result="", reason="")
        # What a seed sent or did stays on record for its owner.
        calls.filter(Q(tool__in=_ONLY_READING) | Q(started_at=None, decided_at=None)).update(
            arguments_json="{}"
        )
    for pk, result in ToolCall.objects.filter(tool__in=_LISTING_POSTS).values_list("pk", "result"):
        if (kept := quotations.out_of_result(result)) != result:
            ToolCall.objects.filter(pk=pk).update(result=kept)


def _errands_to_answer(user: User, quotations: Quotations) -> set[int]:
    """A wish says what its errand was for. Where retention has removed it, only the task's words do."""
    wishes = Wish.objects.exclude(errand=None).values_list("errand", flat=True)
    tasks = [
        *Errand.objects.exclude(pk__in=wishes).values_list("pk", "task"),
        *ToolCall.objects.exclude(errand__in=wishes).values_list("errand", "about"),
    ]
    return {
        *wishes.filter(Q(parent__author__seed__owner=user) | Q(stimulus__signal__sender=user)),
        *(errand for errand, task in tasks if quotations.is_subject_of(task)),
    }


def outdated(history: datetime) -> list[QuerySet[Any]]:
    """A call that had any effect, or that an owner was asked about, is kept for good."""
    over = Errand.objects.filter(created_at__lt=history, state=Errand.State.OVER)
    under_way = Errand.objects.exclude(state=Errand.State.OVER).values("pk")
    passing = ToolCall.objects.filter(created_at__lt=history).exclude(tier__gt=1)
    return [over, passing.exclude(errand__in=under_way)]
