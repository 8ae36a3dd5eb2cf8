"""Threads, in reading order."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from feed.models import Post
from runtime.paging import Page
from runtime.refusals import Refusal
from runtime.validation import InvalidField

from .posts import with_context

REPLY_ORDERS: dict[str, Callable[[int, float], tuple[float, ...]]] = {
    "best": lambda pk, best: (-best, pk),
    "new": lambda pk, best: (-pk,),
    "old": lambda pk, best: (pk,),
}
THREAD_LIMIT = 100


def replies_under(
    post: Post, *, order: str = "best", cursor: str | None = None, limit: int = THREAD_LIMIT
) -> Page[Post]:
    """All replies beneath a post, each followed by its own; `depth` says how far to indent.

    A hidden reply keeps its place, with its text removed. A thread that fits in `limit` is read in one
    query; a longer one in two, its shape and then the part asked for.
    """
    if order not in REPLY_ORDERS:
        raise InvalidField("order", f"choose one of {', '.join(REPLY_ORDERS)}.")
    if not 1 <= limit <= THREAD_LIMIT:
        raise Refusal("bad_limit", f"The limit must be from 1 to {THREAD_LIMIT}.")
    thread = with_context().filter(root_id=post.root_id or post.pk, depth__gt=post.depth)
    whole = post.root_id is None and post.thread_count <= limit
    loaded = {reply.pk: reply for reply in thread} if whole else {}
    shape = [(r.pk, r.parent_id, r.best) for r in loaded.values()]
    ids = _reading_order(post.pk, shape if whole else thread.values_list("pk", "parent_id", "best"), order)
    start = _position_after(cursor, ids) if cursor else 0
    part = ids[start : start + limit]
    loaded = loaded if whole else thread.in_bulk(part)
    return Page([_masked(loaded[pk]) for pk in part], str(part[-1]) if len(ids) > start + limit else None)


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


def _reading_order(top: int, shape: Iterable[tuple[int, int | None, float]], order: str) -> list[int]:
    children = defaultdict(list)
    for pk, parent_id, _ in sorted(shape, key=lambda row: REPLY_ORDERS[order](row[0], row[2]), reverse=True):
        children[parent_id].append(pk)
    ids, waiting = [], list(children[top])
    while waiting:
        ids.append(waiting.pop())
        waiting += children[ids[-1]]
    return ids


def _position_after(cursor: str, ids: list[int]) -> int:
    try:
        return ids.index(int(cursor[:20])) + 1
    except ValueError:
        raise Refusal("bad_cursor", "That cursor does not belong to this thread.") from None


def _masked(post: Post) -> Post:
    for shown in (post, post.parent):
        if shown and shown.hidden:
            shown.text = ""
    return post
