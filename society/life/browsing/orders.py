"""The orders that a network can set for every reader, in place of each one's own."""

from collections.abc import Callable, Mapping, Set

from citizens.personality import opinions
from citizens.personality.ties import STRANGER, Tie
from feed.debates.stances import Held
from feed.tallies import Tally

Key = Callable[[Tally], float]
"""The highest is shown first, and of equals the newest."""


def like_minded(stances: Mapping[int, Held], ties: Mapping[int, Tie]) -> Key:
    """By agreement with the post, or outside a debate by warmth for its author."""

    def liking(post: Tally) -> float:
        if post.stance is not None and (held := stances.get(post.debate_id or 0)):
            return opinions.agreement(held.stance, post.stance)
        return ties.get(post.author_id, STRANGER).warmth

    return liking


def followed(follows: Set[int]) -> Key:
    return lambda post: post.author_id in follows


def bridging(bridges: Mapping[int, int]) -> Key:
    return lambda post: bridges.get(post.id, 0)


PLAIN: dict[str, Key] = {"new": lambda post: 0, "hot": lambda post: post.ranks.hot}
