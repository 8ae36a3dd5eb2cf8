"""What a citizen remembers: what it said, what was said to it, and what it cared about.

A memory points at a public post instead of copying it, so a hidden post is forgotten by everyone at once
and nothing private can be remembered.
"""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime

from django.db.models import QuerySet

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
    sizes = f"SELECT citizen_id FROM society_memory WHERE citizen_id IN {bulk.among({t[0] for t in traces})}"
    for (citizen_id,) in bulk.select(f"{sizes} GROUP BY citizen_id HAVING count(*) > %s", MOST):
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


def recall(citizen: Citizen, subject: str, *, besides: Collection[int] = (), most: int = 3) -> list[Post]:
    """The remembered posts that the subject brings to mind, by relevance, recency and importance."""
    scored = [
        (related + 0.25 * _vividness(importance, bulk.time_of(at)), post_id)
        for _, post_id, related, importance, at in _weighed([citizen.pk], subject)
        if related >= RELATED and post_id not in besides
    ]
    best = [post_id for _, post_id in sorted(scored, reverse=True)[:most]]
    posts = Post.objects.select_related("author__seed").in_bulk(best)
    return [posts[post_id] for post_id in best]


def affinities(citizen_ids: Collection[int], subject: str) -> dict[int, float]:
    """How close each citizen's nearest memory is to the subject."""
    nearest = dict.fromkeys(citizen_ids, 0.0)
    for citizen_id, _, related, _, _ in _weighed(citizen_ids, subject):
        nearest[citizen_id] = max(nearest[citizen_id], related)
    return nearest


def _weighed(citizen_ids: Collection[int], subject: str) -> Iterator[tuple[int, int, float, float, str]]:
    """For each memory: whose, of which post, how related, how important, and from when."""
    vector, words = meaning.of(subject), {word for word in keywords(subject) if len(word) > 4}
    for citizen_id, post_id, packed, theirs, importance, at in bulk.select(
        f"""SELECT citizen_id, post_id, vector, keywords, importance, CAST(m.at AS TEXT)
        FROM society_memory m JOIN feed_post p ON p.id = post_id
        WHERE citizen_id IN {bulk.among(citizen_ids)} AND NOT hidden"""
    ):
        related = None if vector is None else meaning.closeness(meaning.unpack(packed), vector)
        if related is None:
            related = len(words.intersection(theirs.split())) / max(1, min(len(words), 6))
        yield citizen_id, post_id, min(1.0, related), importance, at


def memories_of(citizen: Citizen, viewer: Viewer) -> QuerySet[Memory]:
    require_owner(viewer, citizen.seed.owner_id)
    return Memory.objects.filter(citizen=citizen, post__hidden=False).select_related("post__author__seed")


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
