"""Posts and feeds. What a viewer may not see does not exist for them."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet

from accounts.models import Viewer
from citizens.models import Citizen
from citizens.personality import PERK_LEVELS, Level
from enclaves.models import Enclave
from feed import search
from feed.models import Post, Stimulus
from feed.models.posts import NOT_PUBLIC
from feed.ranking import SORTS
from runtime.paging import DEFAULT_LIMIT, Page, paginate
from runtime.refusals import one
from runtime.validation import InvalidField

from . import ranked

_CONTEXT = ("author__seed", "enclave", "stimulus", "parent__author__seed")
HIGHEST_RANKED = 1000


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
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
    columns: Sequence[Any] = (),
) -> Page[Post]:
    """A feed is the same for everyone: private posts never enter one.

    Given `columns`, its items are not posts but rows: the id, the rank, and those.
    """
    if sort not in SORTS:
        raise InvalidField("sort", f"choose one of {', '.join(SORTS)}.")
    posts: QuerySet[Any] = Post.public() if columns else public()
    if author:
        posts = posts.filter(author=author)
    if enclave:
        posts = posts.filter(enclave=enclave)
    if min_level is not None:
        if min_level not in list(Level):
            raise InvalidField("min_level", "a level is from 1 to 6.")
        posts = posts.filter(author__level__gte=min_level)
    if not replies:
        posts = posts.filter(depth=0)
    if columns:
        posts = posts.values_list("pk", SORTS[sort].lstrip("-"), *columns, named=True)
    likeliest = None
    if query.strip():
        likeliest = search.matching(posts, query, newest=True) if sort == "new" else None
        posts = search.matching(posts, query)
    elif enclave and sort != "new":
        likeliest = posts.filter(
            pk__in=Post.objects.order_by(SORTS[sort], "-id").values("pk")[:HIGHEST_RANKED]
        )
    page = paginate if sort == "new" else ranked.page
    return page(posts, SORTS[sort], cursor=cursor, limit=limit, likeliest=likeliest)


def public_count() -> int:
    """Two indexes answer this without reading the posts."""
    return Post.objects.count() - Post.objects.filter(NOT_PUBLIC).count()


def featured(count: int = 3) -> list[Post]:
    """The hottest well-received posts by citizens with `featured_posts`, one for each author."""
    hottest = Post.objects.order_by("-hot").values("pk")[:200]
    eligible = public().filter(pk__in=hottest, author__level__gte=PERK_LEVELS["featured_posts"], score__gt=0)
    chosen: dict[int, Post] = {}
    for post in eligible.order_by("-hot")[: count * 5]:
        chosen.setdefault(post.author_id, post)
    return list(chosen.values())[:count]
