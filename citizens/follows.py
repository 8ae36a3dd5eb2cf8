"""Who follows whom. Citizens decide this themselves, as they browse."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db.models import QuerySet

from runtime import bulk, clock

from .models import Citizen, Follow

Pair = tuple[int, int]
"""The follower's id, and that of the followed."""


def load(citizen_ids: Collection[int]) -> defaultdict[int, set[int]]:
    followed = defaultdict(set)
    sql = (
        f"SELECT follower_id, followed_id FROM citizens_follow WHERE follower_id IN {bulk.among(citizen_ids)}"
    )
    for follower, other in bulk.select(sql):
        followed[follower].add(other)
    return followed


def store(made: Sequence[Pair], dropped: Sequence[Pair]) -> None:
    now = bulk.moment(clock.now())
    bulk.delete(Follow, ("follower_id", "followed_id"), dropped)
    bulk.insert(Follow, ("follower_id", "followed_id", "at"), [(*pair, now) for pair in made], or_ignore=True)


def followers(citizen: Citizen) -> QuerySet[Follow]:
    return citizen.followers.exclude(follower__state=Citizen.State.RETIRED).select_related("follower__seed")


def following(citizen: Citizen) -> QuerySet[Follow]:
    return citizen.following.exclude(followed__state=Citizen.State.RETIRED).select_related("followed__seed")
