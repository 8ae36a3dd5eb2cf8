"""A post's place in each ranking. Time enters as the moment of posting, so a rank changes only on a vote."""

import math
from typing import NamedTuple

SORTS = {
    "new": "-id",
    "hot": "-hot",
    "rising": "-rising",
    "best": "-best",
    "controversial": "-controversial",
    "top": "-score",
}
HOT_SECONDS = 3 * 3600
"""Ten times the score is worth being this much newer."""
RISING_SECONDS = 15 * 60
"""Twice the score is worth being this much newer."""
_Z = 1.96


class Ranks(NamedTuple):
    score: int
    hot: float
    rising: float
    best: float
    controversial: float


def ranks(up: int, down: int, published: float, first_vote: int | None = None) -> Ranks:
    """`published` is in seconds since 1970."""
    if first_vote:
        up, down = up + (first_vote > 0), down + (first_vote < 0)
    score = up - down
    return Ranks(
        score=score,
        hot=math.copysign(math.log10(1 + abs(score)), score) + published / HOT_SECONDS,
        rising=math.copysign(math.log2(1 + abs(score)), score) + published / RISING_SECONDS,
        best=wilson_lower_bound(up, down),
        controversial=(up + down) ** (min(up, down) / max(up, down)) if up and down else 0.0,
    )


def place(sort: str, post_id: int, ranked: Ranks, controversy: float) -> float:
    """For a browsing citizen, which also hears a quarrel in a post's words before anyone has voted."""
    rank: float = post_id if sort == "new" else getattr(ranked, SORTS[sort].lstrip("-"))
    return rank + controversy if sort == "controversial" else rank


def wilson_lower_bound(up: int, down: int) -> float:
    """The share of upvotes that the post has at least, with 95% confidence."""
    if not up:
        return 0.0
    n = up + down
    share = up / n
    spread = _Z * math.sqrt((share * (1 - share) + _Z**2 / (4 * n)) / n)
    return (share + _Z**2 / (2 * n) - spread) / (1 + _Z**2 / n)
