"""Whether personality shows in behaviour."""

from django.db.models import Count, Q, QuerySet

from citizens.queries import living
from feed.models import Post, Vote

from .figures import rank_correlation


def rank_correlations(written: QuerySet[Post], cast_on: QuerySet[Vote]) -> dict[str, float | None]:
    citizens = list(living().order_by("pk").values_list("pk", "seed__extraversion", "seed__agreeableness"))
    posts = dict(written.values_list("author").annotate(Count("id")))
    voting = cast_on.values_list("citizen").annotate(
        cast=Count("id"), down=Count("id", filter=Q(value__lt=0))
    )
    votes, downvotes = {}, {}
    for pk, cast, down in voting:
        votes[pk], downvotes[pk] = cast, down
    return {
        "extraversion_posts": rank_correlation([(x, posts.get(pk, 0)) for pk, x, _ in citizens]),
        "disagreeableness_downvotes": rank_correlation([(-a, downvotes.get(pk, 0)) for pk, _, a in citizens]),
        "disagreeableness_downvote_share": rank_correlation(
            [(-a, downvotes[pk] / votes[pk]) for pk, _, a in citizens if pk in votes]
        ),
    }
