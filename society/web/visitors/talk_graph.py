"""Who talks to whom: the busiest talkers round a circle, joined by their replies."""

import math
import unicodedata
from collections import Counter
from itertools import accumulate
from typing import Any

from citizens import queries
from feed.models import Post

RECENT_POSTS = 3000
MOST_CITIZENS = 30
MOST_LINKS = 120
RADIUS = 108
SHORT_EMS, LONG_EMS = 5.6, 9
"""The room outside the circle, in the type of a narrow screen and of a wide one: see `pulse.css`."""


def talk_graph() -> dict[str, Any]:
    recent = Post.public().order_by("-id").values_list("author_id", "parent__author_id")[:RECENT_POSTS]
    replies = Counter(pair for pair in recent if pair[1])
    living = set(
        queries.living().filter(pk__in={pk for pair in replies for pk in pair}).values_list("pk", flat=True)
    )
    pairs, busy = Counter[tuple[int, int]](), Counter[int]()
    for (one, other), count in replies.items():
        if one != other and {one, other} <= living:
            pairs[min(one, other), max(one, other)] += count
            busy.update({one: count, other: count})
    ring = _partners_together([pk for pk, _ in busy.most_common(MOST_CITIZENS)], pairs)
    angles = {pk: 360 * at / len(ring) - 90 for at, pk in enumerate(ring)}
    citizens = queries.citizens().in_bulk(ring)
    shown = [(pair, count) for pair, count in pairs.most_common() if set(pair) <= angles.keys()][:MOST_LINKS]
    return {
        "ring": RADIUS,
        "node_moods": sorted({citizen.mood.value for citizen in citizens.values()}),
        "nodes": [
            {
                "citizen": citizens[pk],
                "short": _fitted(citizens[pk].name, SHORT_EMS),
                "long": _fitted(citizens[pk].name, LONG_EMS),
                "angle": f"{angle:.1f}",
                "left": angle > 90,
                "radius": f"{3 + 5 * math.sqrt(busy[pk] / busy[ring[0]]):.1f}",
            }
            for pk, angle in angles.items()
        ],
        "links": [
            {
                "path": f"M{_point(angles[one])}Q0 0 {_point(angles[other])}",
                "width": f"{0.5 + 3 * count / shown[0][1]:.1f}",
                "one": citizens[one],
                "other": citizens[other],
                "sent": replies[one, other],
                "returned": replies[other, one],
            }
            for (one, other), count in shown
        ],
    }


def _partners_together(busiest_first: list[int], pairs: Counter[tuple[int, int]]) -> list[int]:
    """Each is followed by whoever it talks to most of those left, which keeps the thick lines short."""
    ring, left = busiest_first[:1], busiest_first[1:]
    while left:
        ring.append(max(left, key=lambda pk: pairs[min(pk, ring[-1]), max(pk, ring[-1])]))
        left.remove(ring[-1])
    return ring


def _fitted(name: str, ems: float) -> str:
    if sum(map(_width, name)) <= ems:
        return name
    kept = sum(used <= ems - _width("…") for used in accumulate(map(_width, name)))
    return f"{name[:kept].rstrip()}…"


def _width(character: str) -> float:
    """In ems, for a broad typeface, since the browser's is unknown."""
    if unicodedata.east_asian_width(character) in "WF":
        return 1.25 if unicodedata.category(character) == "So" else 1
    if character in "fijlrtI .,'-":
        return 0.4
    if character in "mwMW@%…" or not character.isascii():
        return 1 if character.isascii() or not character.islower() else 0.8
    return 0.78 if character.isupper() else 0.64


def _point(degrees: float) -> str:
    return f"{RADIUS * math.cos(math.radians(degrees)):.0f} {RADIUS * math.sin(math.radians(degrees)):.0f}"
