"""Posts and feeds. What a viewer may not see does not exist for them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.models import Viewer
from citizens.models import Citizen
from citizens.personality import PERK_LEVELS, Level
from enclaves.models import Enclave
from feed import search
from feed.models import Boost, Debate, Post, Stimulus
from feed.models.posts import NOT_PUBLIC
from feed.ranking import SORTS
from runtime.paging import DEFAULT_LIMIT, Page, paginate
from runtime.refusals import one
from runtime.sieve import Sieve, Way
from runtime.totals import total
from runtime.validation import InvalidField

from . import ranked

_CONTEXT = ("author__seed", "enclave", "stimulus", "debate", "parent__author__seed")
BOOSTS_FOLLOWED = 500


def with_context() -> QuerySet[Post]:
    """Every post, whoever may see it, with what a list shows beside it. A `parent` may be hidden."""
    return Post.objects.select_related(*_CONTEXT)


def public() -> QuerySet[Post]:
    return Post.public().select_related(*_CONTEXT)


def visible_to(viewer: Viewer) -> QuerySet[Post]:
    if viewer.is_staff:
        return with_context()
    if not viewer.is_authenticated:
        return public()
    readable = Stimulus.readers.through.objects.filter(user_id=viewer.pk).values("stimulus_id")
    return with_context().filter(Q(private=False) | Q(stimulus__in=readable), hidden=False)


def by_id(post_id: int, viewer: Viewer) -> Post:
    return one(visible_to(viewer).filter(pk=post_id), "post")


def feed(
    *,
    sort: str = "new",
    author: Citizen | None = None,
    enclave: Enclave | None = None,
    min_level: int | None = None,
    query: str = "",
    replies: bool = True,
    debate: Debate | None = None,
    seen_by: Citizen | None = None,
    outside: bool | None = None,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
    columns: Sequence[Any] = (),
) -> Page[Post]:
    """A feed is the same for everyone: private posts never enter one.

    Given `columns`, its items are not posts but rows: the id, the rank, and those.
    """
    if sort not in SORTS:
        raise InvalidField("sort", f"choose one of {', '.join(SORTS)}.")
    if min_level is not None and min_level not in list(Level):
        raise InvalidField("min_level", "a level is from 1 to 6.")
    order, query = SORTS[sort], query.strip()
    named = {"author": author, "enclave": enclave, "debate": debate}
    places = [Q(**{name: value}) for name, value in named.items() if value]
    places += [_brought_to(seen_by)] if seen_by else []
    places += [Q(author__in=Citizen.objects.filter(outside=True))] if outside else []
    rows = Post.public().filter(*places, *([] if replies else [Q(depth=0)]))
    if outside is False:
        rows = rows.exclude(author__in=Citizen.objects.filter(outside=True))
    shown: QuerySet[Any] = rows.select_related(*_CONTEXT)
    if columns:
        shown = rows.values_list("pk", order.lstrip("-"), *columns, named=True)
    if sort == "new" and len(places) < 2 and not (query or min_level or seen_by or outside):
        return paginate(shown, order, cursor=cursor, limit=limit)
    sieve = _sieve(rows, shown, places, min_level, query) if places or query or min_level else None
    if sieve and sort == "new":
        if query:
            sieve = replace(
                sieve, likeliest=search.matching(_from_level(rows, min_level), query, newest=True)
            )
        return sieve.page(cursor=cursor, limit=limit)
    return ranked.page(shown, order, cursor=cursor, limit=limit, sieve=sieve)


def _brought_to(citizen: Citizen) -> Q:
    """What those whom it follows wrote, or boosted lately."""
    followed = set(citizen.following.values_list("followed", flat=True))
    boosts = Boost.objects.order_by("-id").values_list("citizen", "post")[:BOOSTS_FOLLOWED]
    return Q(author__in=sorted(followed)) | Q(
        pk__in=[post for booster, post in boosts if booster in followed]
    )


def _sieve(
    rows: QuerySet[Post], shown: QuerySet[Any], places: list[Q], min_level: int | None, query: str
) -> Sieve[Post]:
    rows, ways = _from_level(rows, min_level), []
    if query:
        ways.append(Way(partial(search.more_match_than, Post, query), search.matching(rows, query)))
        rows = search.tested(rows, query)
    if min_level:
        places = [*places, Q(author__in=Citizen.objects.filter(level__gte=min_level))]
    ways += [Way.through(Post.objects.filter(place), rows) for place in places]
    return Sieve(rows, shown, Post.objects.all(), ways)


def _from_level(rows: QuerySet[Post], level: int | None) -> QuerySet[Post]:
    """Not a join, which SQLite would begin at the citizens."""
    return (
        rows.filter(Exists(Citizen.objects.filter(pk=OuterRef("author"), level__gte=level)))
        if level
        else rows
    )


def public_count() -> int:
    return total("posts", Post.objects.all()) - Post.objects.filter(NOT_PUBLIC).count()


def featured(count: int = 3) -> list[Post]:
    """The hottest well-received posts by citizens with `featured_posts`, one for each author."""
    hottest = Post.objects.order_by("-hot").values("pk")[:200]
    eligible = public().filter(pk__in=hottest, author__level__gte=PERK_LEVELS["featured_posts"], score__gt=0)
    chosen: dict[int, Post] = {}
    for post in eligible.order_by("-hot")[: count * 5]:
        chosen.setdefault(post.author_id, post)
    return list(chosen.values())[:count]
