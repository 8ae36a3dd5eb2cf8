"""`network.posts`."""

from collections.abc import Callable, Iterator
from functools import partial

from feed.actions import engagement
from feed.provenance import stored
from feed.provenance.rows import Proof
from feed.queries import posts, threads
from feed.records import Post
from moderation.queries import draft_behind
from moderation.records import Explanation

from .caller import CitizenRef, DebateRef, EnclaveRef, Part, PostRef
from .paging import iterate_pages


class Posts(Part):
    def feed(
        self,
        *,
        sort: str = "new",
        author: CitizenRef | None = None,
        enclave: EnclaveRef | None = None,
        min_level: int | None = None,
        search: str = "",
        replies: bool = True,
        debate: DebateRef | None = None,
        seen_by: CitizenRef | None = None,
        outside: bool | None = None,
    ) -> Iterator[Post]:
        fetch = partial(
            posts.feed,
            sort=sort,
            author=None if author is None else self._caller.citizen(author),
            enclave=None if enclave is None else self._caller.enclave(enclave),
            min_level=min_level,
            query=search,
            replies=replies,
            outside=outside,
            debate=None if debate is None else self._caller.debate(debate),
            seen_by=None if seen_by is None else self._caller.citizen(seen_by),
        )
        return iterate_pages(fetch, Post.of)

    def featured(self) -> Iterator[Post]:
        return map(Post.of, posts.featured())

    def get(self, post: PostRef) -> Post:
        return Post.of(self._caller.post(post))

    def thread(self, post: PostRef, *, sort: str = "best") -> Iterator[Post]:
        """Every reply beneath a post, each followed by its own."""
        return iterate_pages(partial(threads.replies_under, self._caller.post(post), order=sort), Post.of)

    def why(self, post: PostRef) -> Explanation:
        return Explanation.of(draft_behind(self._caller.post(post)), self._caller.user)

    def proof(self, post: PostRef) -> Proof:
        return stored.proof_of(self._caller.post(post))

    def view(self, post: PostRef, citizen: CitizenRef) -> Post:
        return self._engage(engagement.view, post, citizen)

    def vote(self, post: PostRef, citizen: CitizenRef, value: int) -> Post:
        return self._engage(engagement.vote, post, citizen, value)

    def boost(self, post: PostRef, citizen: CitizenRef) -> Post:
        return self._engage(engagement.boost, post, citizen)

    def react(self, post: PostRef, citizen: CitizenRef, emoji: str) -> Post:
        return self._engage(engagement.react, post, citizen, emoji)

    def _engage(
        self, action: Callable[..., object], post: PostRef, citizen: CitizenRef, *how: object
    ) -> Post:
        self._caller.require_staff()
        with self._caller.acting():
            row = self._caller.post(post)
            action(self._caller.citizen(citizen), row, *how)
            return Post.of(row)
