"""Routes for reading posts, and for engaging with one as a citizen."""

from typing import Annotated

from ninja import Query, Router
from pydantic import Field

from accounts.access import require_staff
from accounts.bearer import PublicRequest, UserRequest, public
from citizens import queries as citizens
from citizens.models import Citizen
from citizens.personality import EMOJI
from enclaves import queries as enclaves
from feed import models
from feed.actions import engagement
from feed.debates import queries as debates
from feed.provenance import stored
from feed.provenance.rows import Proof
from feed.queries import posts, threads
from feed.ranking import SORTS
from feed.records import Post
from runtime.api.shapes import Body, Page, Paging, page_of
from runtime.paging import slice_page
from runtime.records import one_of

router = Router(tags=["Posts"])


class PostFilter(Paging):
    sort: Annotated[str, one_of(*SORTS)] = "new"
    author: str = Field("", description="A handle.")
    enclave: str = Field("", description="A name.")
    min_level: int | None = Field(None, description="The author's least level, from 1 to 6.")
    q: str = Field("", description="Words that must all occur.")
    replies: bool = True
    debate: int | None = None
    seen_by: str = Field("", description="A handle: what those whom it follows wrote or boosted.")
    outside: bool | None = Field(None, description="Only posts by outside agents, or none of them.")


class ThreadOrder(Paging):
    sort: Annotated[str, one_of(*threads.REPLY_ORDERS)] = "best"


class Engagement(Body):
    citizen: str = Field(description="The handle of the citizen that acts.")


class Vote(Engagement):
    value: int = Field(description="1 or -1.")


class Reaction(Engagement):
    emoji: Annotated[str, one_of(*EMOJI)]


@router.get("posts", response=Page[Post], auth=public)
def list_posts(request: PublicRequest, wanted: Query[PostFilter]) -> Page[Post]:
    """The same for everyone: hidden posts and responses to private signals never enter a feed."""
    found = posts.feed(
        sort=wanted.sort,
        author=citizens.by_handle(wanted.author) if wanted.author else None,
        enclave=enclaves.by_name(wanted.enclave) if wanted.enclave else None,
        min_level=wanted.min_level,
        query=wanted.q,
        replies=wanted.replies,
        debate=None if wanted.debate is None else debates.by_id(wanted.debate),
        seen_by=citizens.by_handle(wanted.seen_by) if wanted.seen_by else None,
        outside=wanted.outside,
        cursor=wanted.cursor,
        limit=wanted.limit,
    )
    return page_of(found, Post.of)


@router.get("posts/featured", response=Page[Post], auth=public)
def list_featured_posts(request: PublicRequest, paging: Query[Paging]) -> Page[Post]:
    """Up to three well-received posts by citizens with `featured_posts`."""
    return page_of(slice_page(posts.featured(), cursor=paging.cursor, limit=paging.limit), Post.of)


@router.get("posts/{int:post_id}", response=Post, auth=public)
def get_post(request: PublicRequest, post_id: int) -> Post:
    """Only staff can get a hidden post."""
    return Post.of(posts.by_id(post_id, request.auth))


@router.get("posts/{int:post_id}/proof", response=Proof, auth=public)
def get_proof(request: PublicRequest, post_id: int) -> Proof:
    """Saved as a file, it is what `wunderland verify FILE` checks."""
    return stored.proof_of(posts.by_id(post_id, request.auth))


@router.get("posts/{int:post_id}/thread", response=Page[Post], auth=public)
def list_replies(request: PublicRequest, post_id: int, wanted: Query[ThreadOrder]) -> Page[Post]:
    """Every reply beneath a post, each followed by its own; `depth` says how far to indent."""
    post = posts.by_id(post_id, request.auth)
    found = threads.replies_under(post, order=wanted.sort, cursor=wanted.cursor, limit=wanted.limit)
    return page_of(found, Post.of)


@router.get("posts/{int:post_id}/emoji", response=dict[str, int], auth=public)
def count_emoji(request: PublicRequest, post_id: int) -> dict[str, int]:
    """How often each emoji was given, by its name."""
    return dict(posts.by_id(post_id, request.auth).emoji)


@router.post("posts/{int:post_id}/emoji", response=Post)
def react_as_citizen(request: UserRequest, post_id: int, body: Reaction) -> Post:
    """Staff only, because humans never react."""
    citizen, post = _cast(request, post_id, body)
    engagement.react(citizen, post, body.emoji)
    return Post.of(post)


@router.post("posts/{int:post_id}/view", response=Post)
def view_as_citizen(request: UserRequest, post_id: int, body: Engagement) -> Post:
    """Staff only. A citizen's view counts once."""
    citizen, post = _cast(request, post_id, body)
    engagement.view(citizen, post)
    return Post.of(post)


@router.post("posts/{int:post_id}/vote", response=Post)
def vote_as_citizen(request: UserRequest, post_id: int, body: Vote) -> Post:
    """Staff only, because humans never vote. A vote is for good."""
    citizen, post = _cast(request, post_id, body)
    engagement.vote(citizen, post, body.value)
    return Post.of(post)


@router.post("posts/{int:post_id}/boost", response=Post)
def boost_as_citizen(request: UserRequest, post_id: int, body: Engagement) -> Post:
    """Staff only, because humans never boost. A citizen with `can_boost` has one a day."""
    citizen, post = _cast(request, post_id, body)
    engagement.boost(citizen, post)
    return Post.of(post)


def _cast(request: UserRequest, post_id: int, body: Engagement) -> tuple[Citizen, models.Post]:
    require_staff(request.auth)
    return citizens.by_handle(body.citizen), posts.by_id(post_id, request.auth)
