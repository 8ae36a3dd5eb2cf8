"""How much a citizen may say."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from citizens.models import Citizen
from feed.models import Post
from runtime import clock
from runtime.models import Network
from runtime.rates import next_opening
from runtime.refusals import Refusal

from .models import Draft

MAX_UNPUBLISHED = 3
HOUR = timedelta(hours=1)


def cap_opening(citizen: Citizen, network: Network) -> datetime | None:
    """When the hourly cap lets the citizen publish again, or None if it does now."""
    return next_opening(citizen.posts.all(), "published_at", citizen.hourly_cap(network), HOUR)


class Usage(NamedTuple):
    posts_this_hour: int
    pending: int
    approved: int

    @property
    def unpublished(self) -> int:
        """Drafts that wait for their owner or for their turn."""
        return self.pending + self.approved


def usages(citizens: Sequence[Citizen]) -> list[Usage]:
    """One for each citizen, in two queries."""
    recent = Post.objects.filter(author__in=citizens, published_at__gte=clock.now() - HOUR)
    posts = Counter(recent.values_list("author_id", flat=True))
    # A rejection that can still be undone keeps its place, as a pending draft.
    states = [Draft.State.PENDING, Draft.State.APPROVED, Draft.State.REJECTED]
    waiting = Draft.objects.filter(citizen__in=citizens, state__in=states, due_at__isnull=False)
    drafts = Counter(
        (pk, state == Draft.State.APPROVED) for pk, state in waiting.values_list("citizen", "state")
    )
    return [Usage(posts[c.pk], drafts[c.pk, False], drafts[c.pk, True]) for c in citizens]


def usage(citizen: Citizen) -> Usage:
    return usages([citizen])[0]


def require_queue_room(citizen: Citizen) -> None:
    if usage(citizen).unpublished >= MAX_UNPUBLISHED:
        message = f"{citizen.name} already has {MAX_UNPUBLISHED} drafts waiting."
        raise Refusal("queue_full", message, status=409)
