"""Measures of what posts mean, from the vectors stored with the newest of them."""

from random import Random
from typing import Any

from django.db.models import QuerySet

from feed.models import Post
from runtime import meaning

from .figures import ratio

NEWEST = 5000
NEAR_DUPLICATE = 0.9


def semantics(posts: QuerySet[Post]) -> dict[str, Any]:
    embedded = posts.exclude(vector=None).order_by("-id")
    rows = list(embedded.values_list("pk", "parent_id", "vector")[:NEWEST])[::-1]
    vectors = meaning.stack([meaning.unpack(packed) for _, _, packed in rows])
    if vectors is None or len(rows) < 3:
        return {"posts_measured": 0, "near_duplicates": None, "replies_closer_to_parent": None}
    repeats = sum(
        (meaning.closeness(vectors[:at], vectors[at]) or 0) > NEAR_DUPLICATE for at in range(1, len(rows))
    )
    places, rng, closer = {pk: at for at, (pk, _, _) in enumerate(rows)}, Random(0), []
    for at, (_, parent_id, _) in enumerate(rows):
        if parent_id in places:
            parent = places[parent_id]
            other = next(pick for pick in rng.sample(range(len(rows)), 3) if pick not in (at, parent))
            closer.append(bool(vectors[at] @ vectors[parent] > vectors[at] @ vectors[other]))
    return {
        "posts_measured": len(rows),
        "near_duplicates": ratio(repeats, len(rows)),
        "replies_closer_to_parent": ratio(sum(closer), len(closer)),
    }
