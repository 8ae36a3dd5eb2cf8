"""What a citizen remembers: what it said, what was said to it, and what it cared about.

A memory points at a public post instead of copying it, so a hidden post is forgotten by everyone at once
and nothing private can be remembered.
"""

from collections.abc import Collection, Sequence
from datetime import datetime

from django.db.models import Count, QuerySet

from accounts.access import require_owner
from accounts.models import User, Viewer
from citizens.models import Citizen
from citizens.personality.relevance import keywords
from feed.models import Post
from runtime import bulk, clock, meaning
from runtime.refusals import not_found
from runtime.transactions import write
from society.models import Memory

Kind = Memory.Kind
Trace = tuple[int, int, str, float]
"""A memory to be: the citizen's id, the post's, the kind and the importance."""
MOST = 200
AFTER_FORGETTING = 160
HALF_LIFE_HOURS = 24
RELATED = 0.45
"""How close to the subject a memory must be to come to mind."""


def remember(traces: Sequence[Trace]) -> None:
    """A citizen whose memory is over full forgets its faintest."""
    if not traces:
        return
    now, columns = bulk.moment(clock.now()), ("citizen_id", "post_id", "kind", "importance", "at")
    bulk.insert(
        Memory,
        columns,
        [(who, post, str(kind), weight, now) for who, post, kind, weight in traces],
        or_ignore=True,
    )
    sizes = Memory.objects.filter(citizen_id__in={trace[0] for trace in traces}).values("citizen_id")
    for citizen_id in (
        sizes.annotate(n=Count("post_id")).filter(n__gt=MOST).values_list("citizen_id", flat=True)
    ):
        held = (
            Memory.objects.filter(citizen_id=citizen_id).order_by("-id").values_list("pk", "importance", "at")
        )
        ranked = sorted(held, key=lambda row: -_vividness(*row[1:]))
        Memory.objects.filter(pk__in=[pk for pk, _, _ in ranked[AFTER_FORGETTING:]]).delete()


def remember_post(post: Post) -> None:
    """Its author remembers saying it; in an exchange, each side remembers the other's words too."""
    traces: list[Trace] = [(post.author_id, post.pk, Kind.SAID, 0.4 if post.parent else 0.6)]
    if post.parent and post.parent.author_id != post.author_id:
        stirring = 0.5 + 0.5 * max(abs(post.sentiment), post.controversy)
        traces += [
            (post.parent.author_id, post.pk, Kind.HEARD, stirring),
            (post.author_id, post.parent.pk, Kind.HEARD, 0.5),
        ]
    remember(traces)


def _vividness(importance: float, at: datetime) -> float:
    hours = (clock.now() - at).total_seconds() / 3600
    return float(importance + 0.5 ** (max(0, hours) / HALF_LIFE_HOURS))


def _held(citizen: Citizen) -> QuerySet[Memory]:
    return Memory.objects.filter(citizen=citizen, post__hidden=False)


def recall(citizen: Citizen, subject: str, *, besides: Collection[int] = (), most: int = 3) -> list[Post]:
    """The remembered posts that the subject brings to mind, by relevance, recency and importance."""
    scored = [
        (related + 0.25 * _vividness(importance, at), post_id)
        for post_id, related, importance, at in _weighed(citizen, subject)
        if related >= RELATED and post_id not in besides
    ]
    best = [post_id for _, post_id in sorted(scored, reverse=True)[:most]]
    posts = Post.objects.select_related("author__seed").in_bulk(best)
    return [posts[post_id] for post_id in best]


def affinity(citizen: Citizen, subject: str) -> float:
    """How close the citizen's nearest memory is to the subject."""
    return max((related for _, related, _, _ in _weighed(citizen, subject)), default=0.0)


def _weighed(citizen: Citizen, subject: str) -> list[tuple[int, float, float, datetime]]:
    vector, weighed = meaning.of(subject), []
    words = {word for word in keywords(subject) if len(word) > 4}
    rows = _held(citizen).values_list("post_id", "post__vector", "post__keywords", "importance", "at")
    for post_id, packed, theirs, importance, at in rows:
        related = None if vector is None else meaning.closeness(meaning.unpack(packed), vector)
        if related is None:
            related = len(words.intersection(theirs.split())) / max(1, min(len(words), 6))
        weighed.append((post_id, min(1.0, related), importance, at))
    return weighed


def memories_of(citizen: Citizen, viewer: Viewer) -> QuerySet[Memory]:
    require_owner(viewer, citizen.seed.owner_id)
    return _held(citizen).select_related("post__author__seed")


@write()
def forget(citizen: Citizen, *, by: User, memory_id: int | None = None) -> int:
    """Erase one memory, or all. Returns how many went."""
    require_owner(by, citizen.seed.owner_id)
    erased = (
        citizen.memories.all() if memory_id is None else citizen.memories.filter(pk=memory_id)
    ).delete()[0]
    if memory_id is not None and not erased:
        raise not_found("memory")
    return erased
