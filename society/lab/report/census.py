"""How much there is of everything."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Max, Q

from citizens.personality import Level
from citizens.queries import living
from enclaves.models import Enclave
from feed.models import Boost, Post, Reaction, Stimulus, Vote
from feed.queries import stimuli
from society.models import Wish
from society.writing.outcomes import DROPPED

from .figures import ratio


def counts() -> dict[str, int]:
    return {
        "citizens": living().count(),
        "enclaves": Enclave.objects.count(),
        **Post.public().aggregate(
            posts=Count("id"),
            authors=Count("author", distinct=True),
            threads=Count("id", filter=Q(depth=0)),
            responses_to_news=Count("id", filter=Q(stimulus__kind=Stimulus.Kind.NEWS)),
        ),
        "replies": Post.public().filter(depth__gt=0).count(),
        **Vote.objects.aggregate(votes=Count("id"), downvotes=Count("id", filter=Q(value__lt=0))),
        "emoji": Reaction.objects.count(),
        "boosts": Boost.objects.count(),
        "news": stimuli.public(Stimulus.Kind.NEWS).count(),
        "signals": stimuli.public(Stimulus.Kind.SIGNAL).count(),
    }


def levels() -> dict[str, int]:
    found = dict(living().values_list("level").annotate(Count("id")))
    return {level.name.lower(): found.get(level, 0) for level in Level}


def drafting(history_days: int, since: datetime | None = None) -> dict[str, Any]:
    """Over the days for which dropped wishes are kept; further back only the successes are left."""
    wishes, latest = Wish.objects.all(), Wish.objects.aggregate(at=Max("created_at"))["at"]
    if latest:
        start = latest - timedelta(days=history_days)
        wishes = wishes.filter(created_at__gt=max(start, since or start))
    kept, dropped = wishes.aggregate(
        kept=Count("id", filter=Q(state=Wish.State.DRAFTED)),
        dropped=Count("id", filter=Q(state=Wish.State.SILENT, reason__startswith=DROPPED)),
    ).values()
    return {"kept": kept, "dropped": dropped, "drop_rate": ratio(dropped, kept + dropped)}
