"""Whether citizens take sides, and whether each side keeps to itself."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, pstdev
from typing import Any

from django.db.models import QuerySet

from citizens.models import Follow
from citizens.personality.opinions import side
from citizens.queries import living
from feed.models import Debate, Post, Stance, Vote

from .figures import ratio

DEBATES = 10
MOVED = 0.05


def opinions(posts: QuerySet[Post], votes: QuerySet[Vote]) -> dict[str, Any]:
    """Over the newest debates, by the stances that citizens have now."""
    debates = list(Debate.objects.order_by("-id").values_list("pk", flat=True)[:DEBATES])
    rows = Stance.objects.filter(debate__in=debates).order_by("id")
    held: defaultdict[int, list[float]] = defaultdict(list)
    sides, moved = {}, 0
    for debate, citizen, initial, stance in rows.values_list("debate", "citizen", "initial", "stance"):
        held[debate].append(stance)
        sides[debate, citizen] = side(stance)
        moved += abs(stance - initial) >= MOVED
    follows = list(Follow.objects.values_list("follower", "followed"))
    across = _matches((sides.get((d, one)), sides.get((d, other))) for d in held for one, other in follows)
    cast = votes.filter(post__debate__in=debates, post__stance__isnull=False)
    ups, downs = (
        _matches(
            (sides.get((debate, voter)), side(said or 0))
            for debate, voter, said in cast.filter(value=value).values_list(
                "post__debate", "citizen", "post__stance"
            )
        )
        for value in (1, -1)
    )
    replies = posts.filter(debate__in=debates, stance__isnull=False, parent__stance__isnull=False)
    talk = _matches(
        (side(one or 0), side(other or 0)) for one, other in replies.values_list("stance", "parent__stance")
    )
    followers = Counter(followed for _, followed in follows)
    return {
        "debates": len(held),
        "polarisation": _mean([pstdev(stances) for stances in held.values()]),
        "stance_range": _mean([max(stances) - min(stances) for stances in held.values()]),
        "mean_stance": _mean([fmean(stances) for stances in held.values()]),
        "stances_moved": ratio(moved, len(sides)),
        "own_side_upvotes": ratio(ups[True], ups[True] + downs[True]),
        "other_side_upvotes": ratio(ups[False], ups[False] + downs[False]),
        "same_side_replies": ratio(talk[True], talk.total()),
        "follows": len(follows),
        "ei_index": ratio(across[False] - across[True], across.total()),
        "follower_gini": gini([followers[pk] for pk in living().values_list("pk", flat=True)]),
    }


def _matches(pairs: Iterable[tuple[str | None, str | None]]) -> Counter[bool]:
    """Of the pairs in which both take a side, how many take the same one and how many do not."""
    return Counter(one == other for one, other in pairs if {one, other} <= {"for", "against"})


def _mean(values: Sequence[float]) -> float | None:
    return ratio(sum(values), len(values))


def gini(amounts: Sequence[int]) -> float | None:
    """0 when all have the same, and near 1 when one has everything."""
    weighted = sum((2 * place + 1 - len(amounts)) * amount for place, amount in enumerate(sorted(amounts)))
    return ratio(weighted, len(amounts) * sum(amounts))
