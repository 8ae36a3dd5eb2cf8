"""The one place where views, votes, boosts and emoji are stored, whether one or ten thousand at a time."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from pydantic_core import from_json

from citizens.actions.standing import Receipt, Receipts, settle
from citizens.models import Citizen
from citizens.personality import has_perk
from citizens.personality.opinions import UNDECIDED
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
    def of(cls, citizen: Citizen) -> "Actor":
        owner = citizen.seed.owner
        return cls.at_level(citizen.pk, None if owner.is_staff else owner.pk, citizen.level)

    @classmethod
    def at_level(cls, citizen_id: int, household: int | None, level: int) -> "Actor":
        return cls(citizen_id, household, 1 + has_perk(level, "moderation_weight"))


@dataclass(slots=True, eq=False)
class Tally:
    """As much of a post as reading it and reacting to it needs."""

    id: int
    author_id: int
    household: int | None
    parent_id: int | None
    sentiment: float
    controversy: float
    reply_count: int
    ranks: Ranks
    words: frozenset[str]
    vector: "Vector | None"
    debate_id: int | None = None
    stance: float | None = None


_PUBLIC = "NOT hidden AND NOT private"
_COUNTERS = ("upvotes", "downvotes", "boost_count", "view_count", "review_weight", "emoji")
_TALLIES = f"""
    SELECT p.id, author_id, CASE WHEN is_staff THEN NULL ELSE owner_id END, parent_id, sentiment, controversy,
        reply_count, {", ".join(Ranks._fields)}, keywords, vector, debate_id, stance
    FROM (SELECT id FROM feed_post WHERE {_PUBLIC} AND {{}} ORDER BY id DESC LIMIT %s) chosen
    JOIN feed_post p ON p.id = chosen.id JOIN citizens_citizen c ON c.id = author_id
    JOIN citizens_seed s ON s.id = c.seed_id JOIN accounts_user u ON u.id = owner_id ORDER BY p.id DESC"""


def newest(enclave_id: int, most: int) -> list[Tally]:
    """Public posts only, the newest first."""
    return list(map(_tally, bulk.select(_TALLIES.format("enclave_id = %s"), enclave_id, most)))


def newest_in_debate(debate_id: int, most: int) -> list[Tally]:
    return list(map(_tally, bulk.select(_TALLIES.format("debate_id = %s"), debate_id, most)))


def newest_anywhere(most: int) -> list[Tally]:
    return list(map(_tally, bulk.select(_TALLIES.format("TRUE"), most)))


def by_id(post_ids: Collection[int]) -> list[Tally]:
    """Public posts only, the newest first."""
    return list(map(_tally, bulk.select(_TALLIES.format(f"id IN {bulk.among(post_ids)}"), len(post_ids))))


def _tally(row: Any) -> Tally:
    ranked, words, vector = Ranks._make(row[7:12]), frozenset(row[12].split()), meaning.unpack(row[13])
    return Tally(*row[:7], ranked, words, vector, *row[14:])  # type: ignore[call-arg]


def bridges(post_ids: Collection[int]) -> dict[int, int]:
    """For each post, its upvotes from the side of its debate that gave it fewer."""
    sql = f"""SELECT v.post_id, COUNT(CASE WHEN s.stance >= %s THEN 1 END),
            COUNT(CASE WHEN s.stance <= %s THEN 1 END)
        FROM feed_vote v JOIN feed_post p ON p.id = v.post_id
        JOIN feed_stance s ON s.debate_id = p.debate_id AND s.citizen_id = v.citizen_id
        WHERE v.post_id IN {bulk.among(post_ids)} AND value > 0 GROUP BY v.post_id"""
    return {pk: min(sides) for pk, *sides in bulk.select(sql, UNDECIDED, -UNDECIDED)} if post_ids else {}


def withdrawn(post_ids: Collection[int]) -> set[int]:
    """Those that are not public."""
    sql = f"SELECT id FROM feed_post WHERE (hidden OR private) AND id IN {bulk.among(post_ids)}"
    return {pk for (pk,) in bulk.select(sql)} if post_ids else set()


@dataclass(slots=True)
class _Gain:
    """What a sheet adds to one post."""

    upvotes: int = 0
    downvotes: int = 0
    boosts: int = 0
    review_weight: int = 0
    emoji: list[str] = field(default_factory=list)


class Sheet:
    """Collects acts, which its user has already checked, and stores them together.

    It holds only what they add, so it can be filled before the `write()` that calls both `store` methods.
    """

    def __init__(self, network: Network) -> None:
        self._network = network
        self._now = bulk.moment(clock.now())
        self._votes: list[tuple[int, int, int, object]] = []
        self._reactions: list[tuple[int, int, str, object]] = []
        self._boosts: list[tuple[int, int]] = []
        self._viewed: list[Tally] = []
        self._gains: dict[Tally, _Gain] = defaultdict(_Gain)
        self._unpaid: Counter[tuple[int, str]] = Counter()
        """By author and reward: what came from its own household."""

    def view(self, actor: Actor, *posts: Tally) -> None:
        self._viewed += posts
        if household := actor.household:
            for post in posts:
                if post.household == household:
                    self._unpaid[post.author_id, "view_received"] += 1

    def vote(self, actor: Actor, post: Tally, value: int) -> None:
        self._votes.append((post.id, actor.id, value, self._now))
        if value > 0:
            self._gain(actor, post, "like_received").upvotes += 1
        else:
            gain = self._gains[post]
            gain.downvotes += 1
            gain.review_weight += actor.downvote_weight

    def react(self, actor: Actor, post: Tally, emoji: str) -> None:
        self._reactions.append((post.id, actor.id, emoji, self._now))
        self._gain(actor, post, "emoji_received").emoji.append(emoji)

    def boost(self, actor: Actor, post: Tally) -> None:
        self._boosts.append((post.id, actor.id))
        self._gain(actor, post, "boost_received").boosts += 1

    def _gain(self, actor: Actor, post: Tally, reward: str) -> _Gain:
        if post.household and post.household == actor.household:
            self._unpaid[post.author_id, reward] += 1
        return self._gains[post]

    @cached_property
    def views(self) -> Counter[Tally]:
        """Ask only once it is full."""
        return Counter(self._viewed)

    def store_acts(self) -> None:
        """The rows, which concern nobody but their actors."""
        bulk.insert(Vote, ("post_id", "citizen_id", "value", "at"), self._votes)
        bulk.insert(Reaction, ("post_id", "citizen_id", "emoji", "at"), self._reactions)
        boosts = [(*boost, False, self._now) for boost in self._boosts]
        bulk.insert(Boost, ("post_id", "citizen_id", "resurfaced", "at"), boosts)

    def store_effects(self) -> None:
        """On posts and their authors, as they stand now."""
        bulk.update(Citizen, ("last_boost_at",), [(self._now, actor_id) for _, actor_id in self._boosts])
        disputed = self._count()
        if receipts := self._receipts():
            settle(receipts)
        if self._gains:
            emit("counts", posts=[post.id for post in self._gains])
        if self._boosts:
            hooks.resurface()
        for post_id in sorted(disputed):
            hooks.review(post=post_id)

    def _count(self) -> list[int]:
        """Returns the posts that a downvote has left in dispute."""
        posts = {post.id: post for post in (*self.views, *self._gains)}
        columns = ", ".join(("id", "CAST(published_at AS TEXT)", "first_vote", *_COUNTERS))
        sql = f"SELECT {columns} FROM feed_post WHERE id IN {bulk.among(posts)}"
        only_viewed, changed, disputed = [], [], []
        for pk, at, first, up, down, boosts, views, weight, given in bulk.select(sql) if posts else ():
            views += self.views[posts[pk]]
            if (gain := self._gains.get(posts[pk])) is None:
                only_viewed.append((views, pk))
                continue
            up, down, weight = up + gain.upvotes, down + gain.downvotes, weight + gain.review_weight
            if gain.emoji:
                emoji = from_json(given)
                for name in gain.emoji:
                    emoji[name] = emoji.get(name, 0) + 1
                given = bulk.as_json(emoji)
            ranked = ranks(up, down, bulk.time_of(at).timestamp(), first)
            changed.append((up, down, boosts + gain.boosts, views, weight, given, *ranked, pk))
            if gain.downvotes and weight >= self._network.review_threshold and weight > up:
                disputed.append(pk)
        bulk.update(Post, ("view_count",), only_viewed)
        bulk.update(Post, (*_COUNTERS, *Ranks._fields), changed)
        return disputed

    def _receipts(self) -> Receipts:
        receipts: Receipts = defaultdict(Receipt)
        for post, gain in self._gains.items():
            receipt = receipts[post.author_id]
            for times, feeling, reward in (
                (gain.upvotes, "like", "like_received"),
                (gain.downvotes, "downvote", None),
                (len(gain.emoji), "emoji", "emoji_received"),
                (gain.boosts, "boost", "boost_received"),
            ):
                if times:
                    receipt.felt[feeling] += times
                    if reward:
                        receipt.earned[reward] += times
        for post, times in self.views.items():
            receipts[post.author_id].earned["view_received"] += times
        for (author_id, reward), times in self._unpaid.items():
            earned = receipts[author_id].earned
            earned[reward] -= times
            if not earned[reward]:
                del earned[reward]
        return {pk: receipt for pk, receipt in receipts.items() if receipt.earned or receipt.felt}
