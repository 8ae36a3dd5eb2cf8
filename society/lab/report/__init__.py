"""The health of a society in figures, as docs/simulation.md defines them."""

from typing import Any

from django.db.models import Max, QuerySet

from citizens.queries import living
from feed.models import Post, Vote
from feed.queries.posts import public_count
from runtime.models import Network
from runtime.transactions import snapshot

from .calls import model_calls
from .census import counts, drafting, levels
from .conversation import conversation
from .moods import moods
from .opinions import opinions
from .semantics import semantics
from .temperament import rank_correlations
from .voices import voices


def measure() -> dict[str, Any]:
    """The whole report as plain data. It depends on what is stored, and not on when it is asked for."""
    network = Network.current()
    with snapshot():
        return {
            "counts": counts(),
            **_of_posts(Post.public(), Vote.objects.all(), network),
            "model_calls": model_calls(),
            "levels": levels(),
            "drafts": drafting(network.history_days),
        }


def measure_lately(posts: int) -> dict[str, Any]:
    """The part that `/pulse` draws, from so many of the newest posts, their votes and the wishes since."""
    network = Network.current()
    with snapshot():
        ids = Post.objects.order_by("-id").values_list("id", "published_at")
        last, (before, since) = ids.aggregate(id=Max("id", default=0))["id"], ids[posts:].first() or (0, None)
        newest = before + 1, last  # with both ends, SQLite reads by id
        return {
            "counts": {"citizens": living().count(), "posts": public_count()},
            **_of_posts(
                Post.public().filter(id__range=newest), Vote.objects.filter(post__id__range=newest), network
            ),
            "levels": levels(),
            "drafts": drafting(network.history_days, since),
        }


def _of_posts(posts: QuerySet[Post], votes: QuerySet[Vote], network: Network) -> dict[str, Any]:
    return {
        "moods": moods(network.pace_seconds),
        "rank_correlations": rank_correlations(posts, votes),
        "conversation": conversation(posts),
        "opinions": opinions(posts, votes),
        "semantics": semantics(posts),
        "voices": voices(posts),
    }
