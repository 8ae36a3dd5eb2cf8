"""What is kept of a session: its acts on the sheet, its row, and the one post worth remembering."""

from math import floor

from citizens.personality import ACTIONS, Action, Traits
from feed.tallies import Actor, Sheet
from runtime import bulk
from society.life.memory import Trace
from society.models import Memory

from .session import Outcome, Step

COLUMNS = ("sort", "enclaves", "posts_read", "votes_cast", "emoji_given", "replies_wanted", "log")
MEMORABLE_RELEVANCE = 0.8
_NUMBERS = {action: number for number, action in enumerate(ACTIONS)}
_VOTES = {Action.UPVOTE: 1, Action.DOWNVOTE: -1}
_UPVOTE, _COMMENT = Action.UPVOTE, Action.COMMENT


def enter(sheet: Sheet, actor: Actor, outcome: Outcome) -> tuple[int, int, int]:
    """Returns how many votes it cast, emoji it gave and replies it wanted to write."""
    votes = emoji = comments = 0
    sheet.view(actor, *[step.post for step in outcome.steps])
    for step in outcome.steps:
        if step.action in _VOTES:
            sheet.vote(actor, step.post, _VOTES[step.action])
            votes += 1
        elif step.action is _COMMENT:
            comments += 1
        for name in step.emoji:
            sheet.react(actor, step.post, name)
            emoji += 1
        if step.boosted:
            sheet.boost(actor, step.post)
    return votes, emoji, comments


def log(traits: Traits, steps: list[Step]) -> str:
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
        )
        for step in steps
    ]
    return bulk.as_json([[floor(value * 1000.0 + 0.5) for value in traits], *rows])


def memorable(citizen_id: int, steps: list[Step]) -> Trace | None:
    """The post that it boosted, or else upvoted and found closest to its heart."""
    liked = [s for s in steps if s.action is _UPVOTE and (s.boosted or s.relevance >= MEMORABLE_RELEVANCE)]
    if not liked:
        return None
    best = max(liked, key=lambda step: (step.boosted, step.relevance))
    return citizen_id, best.post.id, Memory.Kind.LIKED, 0.8 if best.boosted else 0.3


def summary(read: int, votes: int) -> str:
    return f"Read {read} post{'s' * (read != 1)}" + (f" and voted on {votes}" if votes else "")
