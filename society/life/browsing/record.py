"""What is kept of a session: its row, its acts, the citizen's marks, ties and mood, and one memory."""

from dataclasses import dataclass
from math import floor

from citizens import circles
from citizens.actions.moods import Swing
from citizens.personality import ACTIONS, Action, Traits
from citizens.personality.ties import FADING, STRANGER, VOTED, after
from feed import marks
from feed.tallies import Actor, Sheet
from runtime import bulk
from society.life.memory import Trace
from society.models import Memory

from .session import Outcome, Reader, Step

COLUMNS = (
    *("citizen_id", "at", "sort", "enclaves"),
    *("posts_read", "votes_cast", "emoji_given", "replies_wanted", "log"),
)
MEMORABLE_RELEVANCE = 0.8
_NUMBERS = {action: number for number, action in enumerate(ACTIONS)}
_VOTES = {Action.UPVOTE: 1, Action.DOWNVOTE: -1}
_UPVOTE, _COMMENT = Action.UPVOTE, Action.COMMENT
_LIKED = Memory.Kind.LIKED.value


@dataclass(slots=True)
class Record:
    """Ready to store."""

    reader: Reader
    outcome: Outcome
    row: tuple[object, ...]
    marks: marks.Packed
    ties: bytes
    """Empty if they have not changed."""
    swing: Swing | None
    trace: Trace | None


def of(reader: Reader, outcome: Outcome, enclave_names: dict[int, str], at: object) -> Record:
    sort, enclaves, steps, pad, _, _ = outcome
    ties, votes, emoji, comments = reader.taste.ties, 0, 0, 0
    for step in steps:
        if step.action in _VOTES:
            author = step.post.author_id
            ties[author] = after(ties.get(author, STRANGER), VOTED[_VOTES[step.action]])
            votes += 1
        elif step.action is _COMMENT:
            comments += 1
        if step.emoji:
            emoji += len(step.emoji)
    visited, read = bulk.as_json([enclave_names[enclave] for enclave in enclaves]), len(steps)
    return Record(
        reader,
        outcome,
        (reader.id, at, sort, visited, read, votes, emoji, comments, _log(reader.traits, steps)),
        marks.pack(reader.marks),
        circles.pack(ties, FADING) if votes else b"",
        Swing(reader.id, reader.traits, pad, _summary(read, votes)) if read else None,
        _memorable(reader.id, steps),
    )


def enter(sheet: Sheet, reader: Reader, outcome: Outcome) -> None:
    actor = Actor.at_level(reader.id, reader.household, reader.level)
    sheet.view(actor, *[step.post for step in outcome.steps])
    for step in outcome.steps:
        if step.action in _VOTES:
            sheet.vote(actor, step.post, _VOTES[step.action])
            if step.boosted:
                sheet.boost(actor, step.post)
        if step.emoji:
            for name in step.emoji:
                sheet.react(actor, step.post, name)


def _log(traits: Traits, steps: list[Step]) -> str:
    """The form that `Session.steps` reads."""
    rows = [
        (
            step.post.id,
            _NUMBERS[step.action],
            step.post.reply_count,
            1 if step.boosted else 0,
            step.emoji,
            floor(step.probability * 1000.0 + 0.5),
            floor(step.relevance * 1000.0 + 0.5),
            floor(step.post.controversy * 1000.0 + 0.5),
            floor(step.pad[0] * 1000.0 + 0.5),
            floor(step.pad[1] * 1000.0 + 0.5),
            *((floor(step.agreed * 1000.0 + 0.5),) if step.agreed else ()),
        )
        for step in steps
    ]
    return bulk.as_json([[floor(value * 1000.0 + 0.5) for value in traits], *rows])


def _memorable(citizen_id: int, steps: list[Step]) -> Trace | None:
    """The post that it boosted, or else upvoted and found closest to its heart."""
    liked = [s for s in steps if s.action is _UPVOTE and (s.boosted or s.relevance >= MEMORABLE_RELEVANCE)]
    if not liked:
        return None
    best = max(liked, key=lambda step: (step.boosted, step.relevance))
    return citizen_id, best.post.id, _LIKED, 0.8 if best.boosted else 0.3


def _summary(read: int, votes: int) -> str:
    return f"Read {read} post{'s' * (read != 1)}" + (f" and voted on {votes}" if votes else "")
