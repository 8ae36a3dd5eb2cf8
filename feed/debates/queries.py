"""Debates and stances. All of it is public."""

from django.db.models import Count, IntegerField, OuterRef, Q, QuerySet, Subquery

from citizens.models import Citizen
from citizens.personality.opinions import UNDECIDED
from feed.models import Debate, Post, Stance, StanceChange
from feed.queries import posts
from runtime.refusals import one

SIDES = {
    "for": Q(stance__gte=UNDECIDED),
    "against": Q(stance__lte=-UNDECIDED),
    "undecided": Q(stance__gt=-UNDECIDED, stance__lt=UNDECIDED),
}
POSTS_RANKED = 500


def counted() -> QuerySet[Debate]:
    """For `counts`."""
    held = Stance.objects.filter(debate=OuterRef("pk")).values("debate")
    sizes = {
        f"count_{side}": Subquery(held.annotate(n=Count("id", filter=test)).values("n"), IntegerField())
        for side, test in SIDES.items()
    }
    debates: QuerySet[Debate] = Debate.objects.annotate(**sizes)
    return debates


def counts(debate: Debate) -> dict[str, int]:
    return {side: getattr(debate, f"count_{side}") or 0 for side in SIDES}


def by_id(debate_id: int) -> Debate:
    return one(counted().filter(pk=debate_id), "debate")


def stances_in(debate: Debate) -> QuerySet[Stance]:
    return debate.stances.select_related("citizen")


def stances_of(citizen: Citizen) -> QuerySet[Stance]:
    return citizen.stances.select_related("debate", "citizen")


def changes_in(debate: Debate) -> QuerySet[StanceChange]:
    return debate.changes.select_related("citizen")


def turns_in(debate: Debate) -> QuerySet[StanceChange]:
    """The newest first."""
    return (
        debate.changes.filter(turned=True)
        .select_related("citizen__seed", "post__author__seed")
        .order_by("-id")
    )


def best_posts(debate: Debate, side: str, count: int) -> list[Post]:
    """Of its newest."""
    newest = debate.posts.order_by("-id").values("pk")[:POSTS_RANKED]
    return list(posts.public().filter(SIDES[side], pk__in=newest).order_by("-score", "-id")[:count])
