"""Paging by a rank that votes change. Every page of one reading is in the order that its first page had.

A cursor names the last vote that the first page knew of. Votes are for good, and their ids rise, so a post's
rank at that moment follows from its counts and its later votes.
"""

import heapq
from functools import partial
from typing import Any

from django.db.models import Count, F, IntegerField, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from feed.models import Post, Vote
from feed.ranking import ranks
from runtime.paging import Page, Place, paginate
from runtime.sieve import Sieve
from runtime.transactions import snapshot

MOST_VOTES = 50_000
"""After so many more, a reading goes on in the present order."""


def last_vote() -> QuerySet[Vote, Any]:
    return Vote.objects.order_by("-id").values_list("id", flat=True)[:1]


def counts_as_of(vote: int) -> list[Any]:
    """Columns of a post: its upvotes and its downvotes, just after that vote."""
    later = Vote.objects.filter(post=OuterRef("pk"), id__gt=vote).values("post").annotate(count=Count("*"))
    return [
        F(total)
        - Coalesce(Subquery(later.filter(value=value).values("count")), 0, output_field=IntegerField())
        for total, value in (("upvotes", 1), ("downvotes", -1))
    ]


def page(
    posts: QuerySet[Any], order: str, *, cursor: str | None, limit: int, sieve: Sieve[Post] | None
) -> Page[Post]:
    """As `paginate`, which serves for the posts that no later vote has moved. A `sieve` narrows them."""
    place, field = Place.read(cursor, order) if cursor else None, order.lstrip("-")
    with snapshot():
        as_of, moved = next(iter(last_vote()), 0), {}
        unmoved = posts
        if place and place.as_of is not None and 0 < as_of - place.as_of <= MOST_VOTES:
            as_of, voted = place.as_of, Vote.objects.filter(id__gt=place.as_of).values("post")
            moved = _next_after(
                place, (sieve.rows if sieve else posts).filter(pk__in=voted), as_of, limit + 1
            )
            unmoved, sieve = posts.exclude(pk__in=voted), sieve and sieve.without(voted)
        read = sieve.page if sieve else partial(paginate, unmoved)
        steady = read(order, cursor=cursor, limit=limit)
        rows = [*steady.items, *posts.filter(pk__in=moved)]
    places = sorted(((moved.get(row.pk, getattr(row, field)), row.pk, row) for row in rows), reverse=True)
    items = [row for _, _, row in places[:limit]]
    if not steady.next and len(rows) <= limit:
        return Page(items, None)
    return Page(items, Place(order, *places[limit - 1][:2], as_of).cursor)


def _next_after(place: Place, posts: QuerySet[Any], as_of: int, most: int) -> dict[int, float]:
    """Ids, with the rank that each had."""
    field = place.order.lstrip("-")
    then = (
        (getattr(ranks(up, down, at.timestamp(), first), field), pk)
        for pk, at, first, up, down in posts.exclude(pk=place.id).values_list(
            "pk", "published_at", "first_vote", *counts_as_of(as_of)
        )
    )
    following = (ranked for ranked in then if ranked < (place.value, place.id))
    return {pk: rank for rank, pk in heapq.nlargest(most, following)}
