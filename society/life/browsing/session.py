"""One citizen's session, as a pure function of the citizen, the posts on offer and chance."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import chain, islice
from operator import attrgetter
from random import Random
from typing import NamedTuple, Protocol

from citizens.personality import (
    EMOJI_DELTA,
    Action,
    Pad,
    Traits,
    action_delta,
    emoji_chance,
    enclave_count,
    energy,
    following,
    opinions,
    select_emoji,
    sort_mode,
)
from citizens.personality.decisions import choose, leanings
from citizens.personality.mood import Numbers, moved, sensitivity
from citizens.personality.ties import STRANGER
from citizens.taste import Taste
from feed.debates.stances import Held, Move
from feed.marks import Marks
from feed.tallies import Tally

from . import orders

BOOST_RELEVANCE = 0.5
FOLLOWED_FIRST = 4
# Looking a member up on its enum takes longer than the formulas do.
_SKIP, _UPVOTE, _DOWNVOTE, _READ_COMMENTS = Action.SKIP, Action.UPVOTE, Action.DOWNVOTE, Action.READ_COMMENTS
_WRITING = {Action.COMMENT, Action.CREATE_POST}
_ID = attrgetter("id")


@dataclass(slots=True)
class Reader:
    id: int
    traits: Traits
    pad: Pad
    taste: Taste
    enclaves: Sequence[int]
    marks: Marks
    level: int
    household: int | None
    evolves: bool
    may_boost: bool
    nudged: Sequence[Tally] = ()
    follows: Set[int] = frozenset()
    stances: dict[int, Held] = field(default_factory=dict)
    """In the open debates."""


class Offer(Protocol):
    def shelf(self, enclave_id: int, sort: str) -> Sequence[Tally]: ...
    def debate(self, debate_id: int) -> Sequence[Tally]: ...
    def replies(self, post: Tally) -> Sequence[Tally]: ...
    def bridges(self, posts: Sequence[Tally]) -> Mapping[int, int]: ...
    @property
    def brought_by(self) -> Mapping[int, Sequence[Tally]]: ...


class Customs(NamedTuple):
    """What a network sets for all its readers."""

    constants: opinions.Constants
    follow_rate: float
    attention: Mapping[int, float]
    """For each open debate: from 1 when it opens, to 0 when it goes quiet."""
    order: str = ""
    """Empty where each reader has its own."""
    scores_visible: bool = True
    score_sway: float = 0.0


@dataclass(slots=True)
class Step:
    post: Tally
    relevance: float
    pad: Numbers
    """The mood in which it decided."""
    action: Action
    probability: float
    emoji: Sequence[str]
    boosted: bool
    agreed: float = 0.0


class Outcome(NamedTuple):
    sort: str
    enclaves: list[int]
    steps: list[Step]
    pad: Pad
    moves: Sequence[Move]
    follows: Set[int]


def browse(reader: Reader, offer: Offer, customs: Customs, rng: Random) -> Outcome:
    """Marks what it reads in `reader.marks`, and changes nothing else."""
    traits, may_boost, draw, relevance_of = reader.traits, reader.may_boost, rng.random, reader.taste.of
    leaning, sensitive, constants = leanings(traits), sensitivity(traits), customs.constants
    sort = sort_mode(traits, rng)
    enclaves = sorted(reader.enclaves, key=lambda _: draw())[: enclave_count(traits, reader.pad)]
    shelves = [offer.shelf(enclave, "new" if customs.order else sort) for enclave in enclaves]
    if reader.stances and (debate := _debate_to_visit(reader, customs.attention, rng)):
        shelves.append(offer.debate(debate))
    if customs.order:
        sort, shelves = customs.order, [_ranked(reader, offer, shelves, customs.order)]
    first = deque([*reader.nudged, *(() if customs.order else _by_the_followed(reader, offer))])
    herding = customs.score_sway * customs.scores_visible
    pad: Numbers = reader.pad
    steps, moves, stances = [], [], dict[int | None, float]()
    for post in islice(_unread(reader, first, shelves), energy(traits, reader.pad)):
        relevance, inclined, agreed = relevance_of(post.words, post.vector, post.author_id), leaning, 0.0
        said, held = post.stance, reader.stances.get(post.debate_id) if post.debate_id else None
        if held and said is not None:
            stance = stances.get(post.debate_id, held.stance)
            agreed, relevance = opinions.agreement(stance, said), max(relevance, held.interest)
            inclined = opinions.swayed(leaning, agreed, constants.agreement_sway)
        if herding:
            inclined = opinions.herded(inclined, post.ranks.score, herding)
        seen = relevance, post.controversy, post.sentiment, post.reply_count
        action, probability = choose(inclined, pad, seen, draw())
        steps.append(step := Step(post, relevance, pad, action, probability, (), False, agreed))
        if held and said is not None and action is not _SKIP:
            warmth = reader.taste.ties.get(post.author_id, STRANGER).warmth
            weight = opinions.weight(warmth, post.ranks.score * customs.scores_visible)
            after = opinions.after_reading(stance, held.conviction, traits, said, weight, constants)
            if after != stance:
                stances[post.debate_id] = after
                moves.append(Move(post.debate_id or 0, stance, after, post.id))
        if action is not _SKIP and draw() < emoji_chance(traits, pad):
            step.emoji = select_emoji(traits, pad, seen, rng)
        if may_boost and action is _UPVOTE and _wants_to_boost(traits, relevance, rng):
            step.boosted, may_boost = True, False
        if action is _READ_COMMENTS:
            first.extend(offer.replies(post))
        if action not in _WRITING:  # those move a mood only if a draft is really started
            pad = moved(pad, action_delta(action, seen), sensitive)
        if step.emoji:
            pad = moved(pad, EMOJI_DELTA, sensitive)
    return Outcome(sort, enclaves, steps, Pad(*pad), moves, _follows_after(reader, steps, customs, rng))


def _ranked(reader: Reader, offer: Offer, shelves: list[Sequence[Tally]], order: str) -> list[Tally]:
    """All that it could read, as one feed."""
    if order == "following":
        shelves = [*shelves, *(offer.brought_by.get(pk, ()) for pk in reader.follows)]
    posts = sorted({*chain(*shelves)}, key=_ID, reverse=True)
    match order:
        case "following":
            key = orders.followed(reader.follows)
        case "like_minded":
            key = orders.like_minded(reader.stances, reader.taste.ties)
        case "bridging":
            key = orders.bridging(offer.bridges(posts))
        case _:
            key = orders.PLAIN[order]
    return sorted(posts, key=key, reverse=True)


def _debate_to_visit(reader: Reader, attention: Mapping[int, float], rng: Random) -> int | None:
    """One at most, wherever its posts are."""
    pulls = (
        (held.interest * attention[pk] - rng.random(), pk) for pk, held in sorted(reader.stances.items())
    )
    pull, debate = max(pulls)
    return debate if pull > 0 else None


def _by_the_followed(reader: Reader, offer: Offer) -> list[Tally]:
    if not reader.follows:
        return []
    brought, floor, read = offer.brought_by, reader.marks.floor, reader.marks.read
    theirs = {post for pk in brought.keys() & reader.follows for post in brought[pk] if post.id not in read}
    return sorted((post for post in theirs if post.id > floor), key=_ID, reverse=True)[:FOLLOWED_FIRST]


def _follows_after(reader: Reader, steps: Sequence[Step], customs: Customs, rng: Random) -> Set[int]:
    follows, ties = reader.follows, reader.taste.ties
    for step in steps:
        author = step.post.author_id
        if step.action is _UPVOTE and author not in follows:
            chance = following.follow_chance(ties.get(author, STRANGER), step.agreed)
            if rng.random() < customs.follow_rate * chance:
                if len(follows) >= following.most_follows(reader.traits):
                    least = min(sorted(follows), key=lambda pk: following.fondness(ties.get(pk, STRANGER)))
                    follows = follows - {least}
                follows = follows | {author}
        elif (
            step.action is _DOWNVOTE
            and author in follows
            and rng.random() < following.drop_chance(ties.get(author, STRANGER), step.agreed)
        ):
            follows = follows - {author}
    return follows


def _wants_to_boost(traits: Traits, relevance: float, rng: Random) -> bool:
    return relevance > BOOST_RELEVANCE and rng.random() < 0.1 + 0.3 * traits.extraversion


def _unread(reader: Reader, first: deque[Tally], shelves: list[Sequence[Tally]]) -> Iterator[Tally]:
    """Whatever is put in `first`, and otherwise a post from each shelf in turn. Each is marked as read."""
    me, floor, read, touched = reader.id, reader.marks.floor, reader.marks.read, reader.marks.touched
    turns = deque(map(iter, shelves))
    while first or turns:
        source = iter([first.popleft()]) if (urgent := bool(first)) else turns.popleft()
        for post in source:
            if (pk := post.id) not in read and pk > floor and post.author_id != me and pk not in touched:
                if not urgent:
                    turns.append(source)
                read.add(pk)
                yield post
                break
