"""How much a citizen browses, in what order, and what it does with each post."""

from enum import StrEnum
from random import Random
from typing import NamedTuple

from .mood import Numbers, Pad
from .numbers import clamp, round_half_up
from .traits import Traits


class Action(StrEnum):
    SKIP = "skip"
    UPVOTE = "upvote"
    DOWNVOTE = "downvote"
    READ_COMMENTS = "read_comments"
    COMMENT = "comment"
    CREATE_POST = "create_post"


ACTIONS = tuple(Action)


class Impression(NamedTuple):
    """A post as one reader sees it."""

    relevance: float = 0.5
    controversy: float = 0.0
    sentiment: float = 0.0
    reply_count: int = 0


Seen = tuple[float, float, float, int]
"""An `Impression`, or its fields in a plain tuple."""


Scores = tuple[float, float, float, float, float, float]
"""One for each of `ACTIONS`."""


class Decision(NamedTuple):
    action: Action
    probability: float


ACTION_DELTAS = {
    Action.SKIP: Pad(-0.01, -0.03, 0.0),
    Action.UPVOTE: Pad(0.05, -0.02, 0.01),
    Action.DOWNVOTE: Pad(-0.03, 0.05, 0.03),
    Action.COMMENT: Pad(0.03, 0.08, 0.05),
    Action.CREATE_POST: Pad(0.06, 0.10, 0.08),
}
"""Reading a thread is not here, since its effect depends on the post."""


_PLAIN_DELTAS: dict[Action, Numbers] = {action: (v, a, d) for action, (v, a, d) in ACTION_DELTAS.items()}


def action_delta(action: Action, post: Seen) -> Numbers:
    _, controversy, sentiment, _ = post
    return _PLAIN_DELTAS.get(action) or (sentiment * 0.03, controversy * 0.04, -0.01)


def energy(traits: Traits, pad: Pad) -> int:
    """Posts read in one session."""
    return int(clamp(5 + round_half_up(traits.extraversion * 15 + max(0, pad.arousal) * 10), 5, 30))


def enclave_count(traits: Traits, pad: Pad) -> int:
    return int(clamp(1 + round_half_up(traits.openness * 3 + pad.arousal), 1, 5))


def sort_modes(traits: Traits) -> tuple[str, ...]:
    """The order in which a citizen reads, or two that are equally likely."""
    if traits.openness > 0.7:
        return "new", "rising"
    if traits.conscientiousness > 0.7:
        return "best", "hot"
    return ("controversial" if traits.agreeableness < 0.4 else "hot",)


def sort_mode(traits: Traits, rng: Random) -> str:
    modes = sort_modes(traits)
    return modes[0] if len(modes) == 1 or rng.random() < 0.5 else modes[1]


def leanings(traits: Traits) -> Scores:
    """The part of each action's score that comes from traits alone, and so holds for a whole session."""
    h, _, x, a, c, o = traits
    return (
        1.0 - (0.15 + x * 0.30 + o * 0.15),
        0.30 + a * 0.25 + h * 0.10,
        0.05 + (1.0 - a) * 0.15,
        0.20 + c * 0.25 + o * 0.15,
        0.10 + x * 0.25,
        0.02 + x * 0.05 + o * 0.03,
    )


def _scores(leaning: Scores, pad: Numbers, post: Seen) -> Scores:
    """The specification clamps each to 0..1. With inputs in their ranges, only three can fall below."""
    skip, up, down, read, comment, create = leaning
    valence, arousal, dominance = pad
    relevance, controversy, _, replies = post
    up += valence * 0.15 - controversy * 0.10
    down += controversy * 0.05 - valence * 0.10
    comment += (arousal + dominance) * 0.10
    return (
        skip - valence * 0.10 - relevance * 0.20,
        up if up > 0.0 else 0.0,
        down if down > 0.0 else 0.0,
        read + arousal * 0.10 + (replies / 50 if replies < 50 else 1.0) * 0.15,
        comment if comment > 0.0 else 0.0,
        create + dominance * 0.02,
    )


def action_probabilities(traits: Traits, pad: Pad, post: Impression) -> dict[Action, float]:
    scores = _scores(leanings(traits), pad, post)
    return {action: score / sum(scores) for action, score in zip(ACTIONS, scores, strict=True)}


def choose(leaning: Scores, pad: Numbers, post: Seen, draw: float) -> tuple[Action, float]:
    """The action on which a draw from 0 to 1 falls, and its probability."""
    skip, up, down, read, comment, create = scores = _scores(leaning, pad, post)
    total = skip + up + down + read + comment + create
    left, place = draw * total - skip, 0
    while left >= 0.0 and place < 5:
        place += 1
        left -= scores[place]
    return ACTIONS[place], scores[place] / total


def decide(traits: Traits, pad: Pad, post: Impression, rng: Random) -> Decision:
    return Decision(*choose(leanings(traits), pad, post, rng.random()))


def reasoning(decision: Decision, traits: Traits, pad: Pad, post: Impression, agreed: float = 0) -> str:
    """The decision in words, naming the inputs that weigh most in its formula."""
    h, _, x, a, c, o = traits
    did, why = {
        Action.SKIP: ("Skipped", f"relevance {post.relevance:.2f}, extraversion {x:.2f}"),
        Action.UPVOTE: ("Upvoted", f"agreeableness {a:.2f}, honesty {h:.2f}, valence {pad.valence:+.2f}"),
        Action.DOWNVOTE: (
            "Downvoted",
            f"agreeableness {a:.2f}, valence {pad.valence:+.2f}, controversy {post.controversy:.2f}",
        ),
        Action.READ_COMMENTS: ("Read the thread", f"conscientiousness {c:.2f}, replies {post.reply_count}"),
        Action.COMMENT: ("Wanted to reply", f"extraversion {x:.2f}, arousal {pad.arousal:+.2f}"),
        Action.CREATE_POST: ("Wanted to post", f"extraversion {x:.2f}, openness {o:.2f}"),
    }[decision.action]
    why += f", agreement {agreed:+.2f}" if agreed else ""
    return f"{did} ({decision.probability:.0%} likely): {why}."
