"""The posts on offer to a batch of readers, loaded once for all of them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from citizens import damage
from feed import tallies
from feed.ranking import place
from feed.tallies import Tally
from runtime import bulk

SHELF_SIZE = 120
"""Citizens choose among each enclave's newest posts, so a session costs the same however old the network."""
DEBATE_SHELF_SIZE, FOLLOWED_POSTS, FOLLOWED_BOOSTS = 60, 120, 40


class Shelves:
    """Holds one Tally for each post. An author that is set aside can receive nothing, so it is not read."""

    def __init__(self) -> None:
        self._aside = damage.notes()
        self._posts: dict[int, Tally] = {}
        self._replies: dict[int | None, list[Tally]] = defaultdict(list)
        self._newest: dict[int, list[Tally]] = {}
        self._debates: dict[int, list[Tally]] = {}
        self._sorted: dict[tuple[int, str], list[Tally]] = {}
        self._bridges: dict[int, int] = {}

    def shelf(self, enclave_id: int, sort: str) -> list[Tally]:
        if (posts := self._sorted.get((enclave_id, sort))) is None:
            if enclave_id not in self._newest:
                self._newest[enclave_id] = self._keep(tallies.newest(enclave_id, SHELF_SIZE))
            posts = self._sorted[enclave_id, sort] = sorted(
                self._newest[enclave_id], key=lambda post: -place(sort, post.id, post.ranks, post.controversy)
            )
        return posts

    def debate(self, debate_id: int) -> list[Tally]:
        """The newest first."""
        if debate_id not in self._debates:
            self._debates[debate_id] = self._keep(tallies.newest_in_debate(debate_id, DEBATE_SHELF_SIZE))
        return self._debates[debate_id]

    @cached_property
    def brought_by(self) -> dict[int, list[Tally]]:
        """What each citizen has lately written or boosted, for its followers."""
        sql = "SELECT citizen_id, post_id FROM feed_boost ORDER BY id DESC LIMIT %s"
        brought = self.for_each(bulk.select(sql, FOLLOWED_BOOSTS))
        for post in self._keep(tallies.newest_anywhere(FOLLOWED_POSTS)):
            brought[post.author_id].append(post)
        return dict(brought)

    def bridges(self, posts: Iterable[Tally]) -> dict[int, int]:
        if unknown := [post.id for post in posts if post.debate_id and post.id not in self._bridges]:
            self._bridges |= dict.fromkeys(unknown, 0) | tallies.bridges(unknown)
        return self._bridges

    def replies(self, post: Tally) -> list[Tally]:
        return self._replies[post.id][:3] if post.id in self._replies else []

    def for_each(self, wanted: Iterable[tuple[int, int]]) -> defaultdict[int, list[Tally]]:
        """From pairs of a citizen's id and a post's, each citizen's posts."""
        posts = defaultdict(list)
        if pairs := list(wanted):
            self._keep(tallies.by_id({post_id for _, post_id in pairs}))
        for citizen_id, post_id in pairs:
            if post_id in self._posts:
                posts[citizen_id].append(self._posts[post_id])
        return posts

    def post_ids(self) -> Collection[int]:
        return self._posts.keys()

    def authors(self) -> set[int]:
        return {post.author_id for post in self._posts.values()}

    def _keep(self, loaded: list[Tally]) -> list[Tally]:
        for post in loaded:
            if post.id not in self._posts and post.author_id not in self._aside:
                self._posts[post.id] = post
                self._replies[post.parent_id].append(post)
        return [self._posts[post.id] for post in loaded if post.id in self._posts]
