"""One citizen's session, as a pure function of the citizen, the posts on offer and chance."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from citizens.personality import (
    EMOJI_DELTA,
    Action,
    Decision,
    Impression,
    Pad,
    Traits,
    action_delta,
    apply_delta,
    decide,
    emoji_chance,
    enclave_count,
    energy,
    select_emoji,
    sort_mode,
)
from citizens.personality.ties import KNOWN
from citizens.taste import Taste
from feed.marks import Marks
from feed.tallies import Tally

BOOST_RELEVANCE = 0.5
KNOWN_FIRST = 4
_WRITING = (Action.COMMENT, Action.CREATE_POST)


@dataclass(slots=True)
class Reader:
    id: int
    traits: Traits
    pad: Pad
    taste: Taste
    enclaves: Sequence[int]
    marks: Marks
    may_boost: bool = False
    nudged: list[Tally] = field(default_factory=list)


class Step(NamedTuple):
    post: Tally
    seen: Impression
    pad: Pad
    """The mood in which it decided."""
    decision: Decision
    emoji: list[str]
    boosted: bool


class Outcome(NamedTuple):
    sort: str
    enclaves: list[int]
    steps: list[Step]
    pad: Pad


Shelf = Callable[[int, str], Sequence[Tally]]
"""An enclave's recent posts, in one of the sort orders."""
Replies = Callable[[Tally], Sequence[Tally]]


def browse(reader: Reader, shelf: Shelf, replies: Replies, rng: Random) -> Outcome:
    """Marks what it reads in `reader.marks`, and changes nothing else."""
    traits, pad, marks, may_boost = reader.traits, reader.pad, reader.marks, reader.may_boost
    sort = sort_mode(traits, rng)
    enclaves = rng.sample(reader.enclaves, min(enclave_count(traits, pad), len(reader.enclaves)))
    shelves = [shelf(enclave, sort) for enclave in enclaves]
    first = deque([*reader.nudged, *_by_the_known(reader, shelves)])
    unread = _unread(reader, first, shelves)
    steps = []
    for _, post in zip(range(energy(traits, pad)), unread, strict=False):
        marks.read.add(post.id)
        seen = Impression(
            reader.taste.of(post.words, post.vector, post.author_id),
            post.controversy,
            post.sentiment,
            post.reply_count,
        )
        decision = decide(traits, pad, seen, rng)
        action = decision.action
        reacts = action is not Action.SKIP and rng.random() < emoji_chance(traits, pad)
        emoji = select_emoji(traits, pad, seen, rng) if reacts else []
        boosted = may_boost and action is Action.UPVOTE and _wants_to_boost(traits, seen, rng)
        may_boost = may_boost and not boosted
        steps.append(Step(post, seen, pad, decision, emoji, boosted))
        if action is Action.READ_COMMENTS:
            first.extend(replies(post))
        if action not in _WRITING:  # those move a mood only if a draft is really started
            pad = apply_delta(pad, action_delta(action, seen), traits)
        if emoji:
            pad = apply_delta(pad, EMOJI_DELTA, traits)
    return Outcome(sort, enclaves, steps, pad)


def _by_the_known(reader: Reader, shelves: list[Sequence[Tally]]) -> list[Tally]:
    """A citizen looks first for what those it knows best have said."""
    ties, marks = reader.taste.ties, reader.marks
    known = {other for other, tie in ties.items() if tie.familiarity >= KNOWN}
    if not known:
        return []
    theirs = [p for posts in shelves for p in posts if p.author_id in known and not marks.has_read(p.id)]
    return sorted(theirs, key=lambda post: ties[post.author_id], reverse=True)[:KNOWN_FIRST]


def _wants_to_boost(traits: Traits, seen: Impression, rng: Random) -> bool:
    return seen.relevance > BOOST_RELEVANCE and rng.random() < 0.1 + 0.3 * traits.extraversion


def _unread(reader: Reader, first: deque[Tally], shelves: list[Sequence[Tally]]) -> Iterator[Tally]:
    """Whatever is put in `first`, and otherwise a post from each shelf in turn."""
    me, floor, read, touched = reader.id, reader.marks.floor, reader.marks.read, reader.marks.touched

    def fresh(posts: Sequence[Tally]) -> Iterator[Tally]:
        return (
            p
            for p in posts
            if p.id not in read and p.id > floor and p.author_id != me and p.id not in touched
        )

    turns = deque(map(fresh, shelves))
    while first or turns:
        if first:
            yield from fresh([first.popleft()])
        elif post := next(turns[0], None):
            turns.rotate(-1)
            yield post
        else:
            turns.popleft()
