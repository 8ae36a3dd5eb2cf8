"""Whether citizens talk with each other, or only past each other. The database does the counting."""

import math
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, QuerySet, Sum
from django.db.models.functions import Greatest, Least

from citizens.models import Citizen
from feed.models import Post

from .figures import ratio


def conversation(posts: QuerySet[Post]) -> dict[str, Any]:
    replies = posts.filter(depth__gt=0)
    worded, replied = posts.exclude(text=""), replies.count()
    answered = replies.filter(Exists(posts.filter(parent=OuterRef("pk")).exclude(author=OuterRef("author"))))
    return {
        "exact_duplicates": worded.count() - worded.values("text").distinct().count(),
        "replies_answered": ratio(answered.count(), replied),
        "mean_reply_depth": ratio(replies.aggregate(sum=Sum("depth"))["sum"] or 0, replied),
        "mutual_relations": _mutual_relations(posts),
        "returning_authors": _returning_authors(posts),
        "top_tenth_share": ratio(_posts_by_top_tenth(posts), posts.count()),
    }


def _mutual_relations(posts: QuerySet[Post]) -> float | None:
    """Of the relations "A has replied to B", the share for which B has also replied to A."""
    pairs = (
        posts.filter(depth__gt=0)
        .exclude(author=F("parent__author"))
        .values(one=Least("author", "parent__author"), other=Greatest("author", "parent__author"))
        .annotate(directions=Count("author", distinct=True))
    )
    mutual = pairs.filter(directions=2).count()
    return ratio(2 * mutual, pairs.count() + mutual)


def _returning_authors(posts: QuerySet[Post]) -> float | None:
    """Of the threads that someone else replied to, the share in which their author answered a reply."""
    within = posts.filter(root=OuterRef("pk"))
    answered = posts.filter(Exists(within.exclude(author=OuterRef("author"))), depth=0)
    returned = answered.filter(Exists(within.filter(author=OuterRef("author"), depth__gt=1)))
    return ratio(returned.count(), answered.count())


def _posts_by_top_tenth(posts: QuerySet[Post]) -> int:
    written = posts.values("author").annotate(posts=Count("id")).order_by("-posts")
    return sum(written.values_list("posts", flat=True)[: math.ceil(Citizen.objects.count() / 10)])
