"""Threads, in reading order."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from django.db.models import QuerySet, Subquery

from feed.models import Post
from feed.ranking import wilson_lower_bound
from runtime.paging import Page
from runtime.refusals import Refusal
from runtime.validation import InvalidField

from . import ranked
from .posts import with_context

REPLY_ORDERS: dict[str, Callable[[int, float], tuple[float, ...]]] = {
    "best": lambda pk, best: (-best, pk),
    "new": lambda pk, best: (-pk,),
    "old": lambda pk, best: (pk,),
}
THREAD_LIMIT = 100

Branch = tuple[int, int | None, float]
"""A reply, its parent, and its rank by `best`."""


def replies_under(
    post: Post, *, order: str = "best", cursor: str | None = None, limit: int = THREAD_LIMIT
) -> Page[Post]:
    """All replies beneath a post, each followed by its own; `depth` says how far to indent.

    A hidden reply keeps its place, with its text removed. A thread that fits in `limit` is read in one
    query; a longer one in two, its shape and then the part asked for. Later votes do not reorder its parts.
    """
    if order not in REPLY_ORDERS:
        raise InvalidField("order", f"choose one of {', '.join(REPLY_ORDERS)}.")
    if not 1 <= limit <= THREAD_LIMIT:
        raise Refusal("bad_limit", f"The limit must be from 1 to {THREAD_LIMIT}.")
    thread = with_context().filter(root_id=post.root_id or post.pk, depth__gt=post.depth)
    after, as_of = _read(cursor) if cursor else (None, None)
    if after is None and post.root_id is None and post.thread_count <= limit:
        loaded = {reply.pk: reply for reply in thread}
        ids = _reading_order(post.pk, [(r.pk, r.parent_id, r.best) for r in loaded.values()], order)
        if len(ids) <= limit:  # unless it has grown since it was counted
            return Page([_masked(loaded[pk]) for pk in ids], None)
    shape, as_of = _shape(thread, as_of if order == "best" else None)
    ids = _reading_order(post.pk, shape, order)
    if after is not None and after not in ids:
        raise _bad_cursor()
    start = 0 if after is None else ids.index(after) + 1
    part = ids[start : start + limit]
    loaded = thread.in_bulk(part)
    return Page(
        [_masked(loaded[pk]) for pk in part], f"{part[-1]}-{as_of}" if len(ids) > start + limit else None
    )


def ancestors(post: Post, *, most: int = 30) -> list[Post]:
    """The posts that lead down to this one, the earliest first. A hidden one has no text."""
    if post.parent_id is None:
        return []
    above = Post.objects.filter(root_id=post.root_id, depth__lt=post.depth)
    parents = dict(above.values_list("pk", "parent_id")) if post.depth > 2 else {post.parent_id: post.root_id}
    chain = [post.parent_id]
    while len(chain) < min(most, post.depth) and (parent_id := parents.get(chain[-1])):
        chain.append(parent_id)
    return [_masked(ancestor) for ancestor in with_context().filter(pk__in=chain).order_by("depth")]


def _reading_order(top: int, shape: Iterable[Branch], order: str) -> list[int]:
    children = defaultdict(list)
    for pk, parent_id, _ in sorted(shape, key=lambda row: REPLY_ORDERS[order](row[0], row[2]), reverse=True):
        children[parent_id].append(pk)
    ids, waiting = [], list(children[top])
    while waiting:
        ids.append(waiting.pop())
        waiting += children[ids[-1]]
    return ids


def _shape(thread: QuerySet[Post], as_of: int | None) -> tuple[list[Branch], int]:
    """Ranked as it was just after one vote, by default the last, which is returned too."""
    if as_of is not None:
        rows = thread.values_list("pk", "parent_id", *ranked.counts_as_of(as_of))
        return [(pk, parent_id, wilson_lower_bound(up, down)) for pk, parent_id, up, down in rows], as_of
    now = list(thread.values_list("pk", "parent_id", "best", Subquery(ranked.last_vote())))
    return [row[:3] for row in now], (now and now[0][3]) or 0


def _read(cursor: str) -> tuple[int, int | None]:
    """The last reply shown, and the last vote that the first part knew of."""
    if not (found := re.fullmatch(r"([0-9]{1,18})(?:-([0-9]{1,18}))?", cursor)):
        raise _bad_cursor()
    return int(found[1]), int(found[2]) if found[2] else None


def _bad_cursor() -> Refusal:
    return Refusal("bad_cursor", "That cursor does not belong to this thread.")


def _masked(post: Post) -> Post:
    for shown in (post, post.parent):
        if shown and shown.hidden:
            shown.text = ""
    return post
