"""The one place where views, votes, boosts and emoji are stored, whether one or ten thousand at a time."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet

from citizens.actions.standing import Receipt, Receipts, settle
from citizens.circles import Circles
from citizens.models import Citizen
from citizens.personality.ties import DOWNVOTED, UPVOTED
from runtime import bulk, clock, hooks, meaning
from runtime.live.events import emit
from runtime.meaning import Vector
from runtime.models import Network

from .models import Boost, Post, Reaction, Vote
from .ranking import Ranks, ranks


class Actor(NamedTuple):
    id: int
    household: int | None
    """Its owner's id; None for staff. Citizens of one household earn nothing from each other."""
    downvote_weight: int

    @classmethod
    def of(cls, citizen: Citizen, staff: Set[int] | None = None) -> "Actor":
        """Given the ids of staff, it need not read the owner."""
        owner = citizen.seed.owner_id
        is_staff = citizen.seed.owner.is_staff if staff is None else owner in staff
        return cls(citizen.pk, None if is_staff else owner, 1 + citizen.has_perk("moderation_weight"))


@dataclass(slots=True)
class Tally:
    """As much of a post as reading it and reacting to it needs."""

    id: int
    author_id: int
    enclave_id: int
    parent_id: int | None
    sentiment: float
    controversy: float
    reply_count: int
    upvotes: int
    downvotes: int
    boost_count: int
    view_count: int
    review_weight: int
    emoji: dict[str, int]
    words: frozenset[str]
    published: float
    household: int | None
    vector: "Vector | None"

    @property
    def ranks(self) -> Ranks:
        return ranks(self.upvotes, self.downvotes, self.published)


_PLAIN = ("id", "author_id", "enclave_id", "parent_id", "sentiment", "controversy", "reply_count")
_COUNTERS = ("upvotes", "downvotes", "boost_count", "view_count", "review_weight", "emoji")
_OWNER = ("author__seed__owner_id", "author__seed__owner__is_staff")


def load(posts: QuerySet[Post]) -> list[Tally]:
    tallies, rows = [], posts.values_list(*_PLAIN, *_COUNTERS, "keywords", "published_at", *_OWNER, "vector")
    for *row, words, at, owner, staff, vector in rows:
        row += [frozenset(words.split()), at.timestamp(), None if staff else owner, meaning.unpack(vector)]
        tallies.append(Tally(*row))
    return tallies


class Sheet:
    """Collects acts, which its user has already checked, and stores them together.

    Tallies must be loaded, and `store` called, in one `write()`.
    """

    def __init__(self, network: Network) -> None:
        self.circles = Circles()
        self._network = network
        self._now = bulk.moment(clock.now())
        self._votes: list[tuple[object, ...]] = []
        self._reactions: list[tuple[object, ...]] = []
        self._boosts: list[tuple[int, int]] = []
        self._viewed: dict[int, Tally] = {}
        self._views_earned: dict[int, int] = defaultdict(int)
        self._changed: dict[int, Tally] = {}
        self._disputed: set[int] = set()
        self._receipts: Receipts = defaultdict(Receipt)

    def view(self, actor: Actor, *posts: Tally) -> None:
        household, viewed, rewarded = actor.household, self._viewed, self._views_earned
        for post in posts:
            post.view_count += 1
            viewed[post.id] = post
            if household is None or post.household != household:
                rewarded[post.author_id] += 1

    def vote(self, actor: Actor, post: Tally, value: int) -> None:
        self._votes.append((post.id, actor.id, value, self._now))
        self.circles.meet(actor.id, post.author_id, UPVOTED if value > 0 else DOWNVOTED)
        if value > 0:
            post.upvotes += 1
            self._receive(actor, post, "like", "like_received")
            return
        post.downvotes += 1
        post.review_weight += actor.downvote_weight
        self._receive(actor, post, "downvote", None)
        if post.review_weight >= self._network.review_threshold and post.review_weight > post.upvotes:
            self._disputed.add(post.id)

    def react(self, actor: Actor, post: Tally, emoji: str) -> None:
        self._reactions.append((post.id, actor.id, emoji, self._now))
        post.emoji[emoji] = post.emoji.get(emoji, 0) + 1
        self._receive(actor, post, "emoji", "emoji_received")

    def boost(self, actor: Actor, post: Tally) -> None:
        self._boosts.append((post.id, actor.id))
        post.boost_count += 1
        self._receive(actor, post, "boost", "boost_received")

    def _receive(self, actor: Actor, post: Tally, feeling: str, reward: str | None) -> None:
        self._changed[post.id] = post
        receipt = self._receipts[post.author_id]
        receipt.felt[feeling] += 1
        if reward and (post.household is None or post.household != actor.household):
            receipt.earned[reward] += 1

    def store(self) -> None:
        bulk.insert(Vote, ("post_id", "citizen_id", "value", "at"), self._votes)
        bulk.insert(Reaction, ("post_id", "citizen_id", "emoji", "at"), self._reactions)
        boosts = [(*boost, False, self._now) for boost in self._boosts]
        bulk.insert(Boost, ("post_id", "citizen_id", "resurfaced", "at"), boosts)
        bulk.update(Citizen, ("last_boost_at",), [(self._now, actor_id) for _, actor_id in self._boosts])
        only_viewed = [(post.view_count, pk) for pk, post in self._viewed.items() if pk not in self._changed]
        bulk.update(Post, ("view_count",), only_viewed)
        bulk.update(Post, (*_COUNTERS, *Ranks._fields), [_row(post) for post in self._changed.values()])
        self.circles.store(fade=True)
        for author_id, views in self._views_earned.items():
            self._receipts[author_id].earned["view_received"] = views
        if self._receipts:
            settle(self._receipts)
        if self._changed:
            emit("counts", posts=list(self._changed))
        if self._boosts:
            hooks.resurface()
        for post_id in sorted(self._disputed):
            hooks.review(post=post_id)


def _row(post: Tally) -> tuple[object, ...]:
    counters = post.upvotes, post.downvotes, post.boost_count, post.view_count, post.review_weight
    return *counters, bulk.as_json(post.emoji), *post.ranks, post.id
