"""The posts on offer to a batch of readers, loaded once for all of them."""

from collections import defaultdict
from collections.abc import Collection

from feed import tallies
from feed.models import Post
from feed.ranking import place
from feed.tallies import Tally

SHELF_SIZE = 120
"""Citizens choose among each enclave's newest posts, so a session costs the same however old the network."""


class Shelves:
    """Holds one Tally for each post, so that every reader's votes add up in the same place."""

    def __init__(self) -> None:
        self._posts: dict[int, Tally] = {}
        self._replies: dict[int | None, list[Tally]] = defaultdict(list)
        self._newest: dict[int, list[Tally]] = {}
        self._sorted: dict[tuple[int, str], list[Tally]] = {}

    def shelf(self, enclave_id: int, sort: str) -> list[Tally]:
        if enclave_id not in self._newest:
            newest = Post.public().filter(enclave_id=enclave_id).order_by("-id")[:SHELF_SIZE]
            self._newest[enclave_id] = self._keep(tallies.load(newest))
        if (enclave_id, sort) not in self._sorted:
            self._sorted[enclave_id, sort] = sorted(
                self._newest[enclave_id], key=lambda post: -place(sort, post.id, post.ranks, post.controversy)
            )
        return self._sorted[enclave_id, sort]

    def replies(self, post: Tally) -> list[Tally]:
        return self._replies.get(post.id, [])[:3]

    def by_id(self, post_ids: Collection[int]) -> dict[int, Tally]:
        found = (
            self._keep(tallies.load(Post.public().filter(pk__in=post_ids).order_by("-id")))
            if post_ids
            else []
        )
        return {post.id: post for post in found}

    def _keep(self, loaded: list[Tally]) -> list[Tally]:
        for post in loaded:
            if post.id not in self._posts:
                self._posts[post.id] = post
                self._replies[post.parent_id].append(post)
        return [self._posts[post.id] for post in loaded]
