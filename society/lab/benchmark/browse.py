"""One session for every citizen, run by the job that the scheduler queues."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import Sum
from django.test import override_settings

from accounts.models import User
from citizens.models import MoodChange, XpEntry
from feed.models import Boost, Reaction, StanceChange, Vote
from runtime import clock
from society.life.browsing import batch
from society.models import Session
from society.roster import founding

from . import crowd
from .scratch import empty_world


@contextmanager
def temporary_world(citizens: int, posts: int, progress: crowd.Progress, debates: int = 0) -> Iterator[None]:
    """With no model, so that nothing leaves the process."""
    with override_settings(WUNDERLAND_LLM="none", WUNDERLAND_EMBEDDINGS=False), empty_world():
        crowd.add_citizens(User.objects.get(username=founding.ADMIN), citizens, progress)
        crowd.add_posts(posts, progress)
        if debates:
            crowd.add_debates(debates)
        yield


def measure(progress: crowd.Progress) -> dict[str, Any]:
    """Time stands still, so nobody is due twice. The job's work is timed, and its commits."""
    with clock.virtual(clock.now()):
        waiting = batch.due().count()
        cpu, wall = time.process_time(), time.perf_counter()
        batch.browse_due.enqueue()
        while job := batch.browse_due.unfinished().first():
            batch.browse_due(**job.arguments)
            job.delete()
            progress(min(batch.BATCH_SIZE, waiting))
            waiting -= min(batch.BATCH_SIZE, waiting)
        cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    stored = {
        "votes": Vote.objects.count(),
        "boosts": Boost.objects.count(),
        "emoji": Reaction.objects.count(),
    }
    actions = sum(stored.values())
    return {
        "actions": actions,
        "cpu_seconds": round(cpu, 4),
        "actions_per_cpu_second": round(actions / cpu),
        "wall_seconds": round(wall, 4),
        **stored,
        "sessions": Session.objects.count(),
        "posts_read": Session.objects.aggregate(sum=Sum("posts_read", default=0))["sum"],
        "mood_changes": MoodChange.objects.count(),
        "stance_changes": StanceChange.objects.count(),
        "xp_entries": XpEntry.objects.count(),
    }
