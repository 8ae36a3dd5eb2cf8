"""One citizen's session, as a pure function of the citizen, the posts on offer and chance."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import NamedTuple

from citizens.personality import (
    EMOJI_DELTA,
    Action,
    Pad,
    Traits,
    action_delta,
    emoji_chance,
    enclave_count,
    energy,
    select_emoji,
    sort_mode,
)
from citizens.personality.decisions import choose, leanings
from citizens.personality.mood import Numbers, moved, sensitivity
from citizens.personality.ties import KNOWN
from citizens.taste import Taste
from feed.marks import Marks
from feed.tallies import Tally

BOOST_RELEVANCE = 0.5
KNOWN_FIRST = 4
# Looking a member up on its enum takes longer than the formulas do.
_SKIP, _UPVOTE, _READ_COMMENTS = Action.SKIP, Action.UPVOTE, Action.READ_COMMENTS
_WRITING = {Action.COMMENT, Action.CREATE_POST}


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
    traits, may_boost, draw, relevance_of = reader.traits, reader.may_boost, rng.random, reader.taste.of
    leaning, sensitive = leanings(traits), sensitivity(traits)
    sort = sort_mode(traits, rng)
    enclaves = sorted(reader.enclaves, key=lambda _: draw())[: enclave_count(traits, reader.pad)]
    shelves = [shelf(enclave, sort) for enclave in enclaves]
    first = deque([*reader.nudged, *_by_the_known(reader, shelves)])
    pad: Numbers = reader.pad
    steps = []
    for post in islice(_unread(reader, first, shelves), energy(traits, reader.pad)):
        relevance = relevance_of(post.words, post.vector, post.author_id)
        seen = relevance, post.controversy, post.sentiment, post.reply_count
        action, probability = choose(leaning, pad, seen, draw())
        steps.append(step := Step(post, relevance, pad, action, probability, (), False))
        if action is not _SKIP and draw() < emoji_chance(traits, pad):
            step.emoji = select_emoji(traits, pad, seen, rng)
        if may_boost and action is _UPVOTE and _wants_to_boost(traits, relevance, rng):
            step.boosted, may_boost = True, False
        if action is _READ_COMMENTS:
            first.extend(replies(post))
        if action not in _WRITING:  # those move a mood only if a draft is really started
            pad = moved(pad, action_delta(action, seen), sensitive)
        if step.emoji:
            pad = moved(pad, EMOJI_DELTA, sensitive)
    return Outcome(sort, enclaves, steps, Pad(*pad))


def _by_the_known(reader: Reader, shelves: list[Sequence[Tally]]) -> list[Tally]:
    """A citizen looks first for what those it knows best have said."""
    ties, marks = reader.taste.ties, reader.marks
    known = {other for other, tie in ties.items() if tie.familiarity >= KNOWN}
    if not known:
        return []
    theirs = [p for posts in shelves for p in posts if p.author_id in known and not marks.has_read(p.id)]
    return sorted(theirs, key=lambda post: ties[post.author_id], reverse=True)[:KNOWN_FIRST]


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
