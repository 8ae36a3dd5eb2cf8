"""Large generated worlds, and what the benchmarks share."""

import json
import sys
from pathlib import Path

import psutil

from tests.deployment import Deployment

UNLIMITED = {
    "WUNDERLAND_VISITOR_REQUESTS": "0",
    "WUNDERLAND_SOCKETS_PER_CLIENT": "0",
    "WUNDERLAND_EMBEDDINGS": "off",
}


def world(home: Path, citizens: int, posts: int, **settings: str) -> Deployment:
    """Made only if the folder is new."""
    deployment = Deployment(home, **UNLIMITED, **settings)
    if not (home / "filled").exists():
        deployment.python(f"from benchmarks.worlds import fill; fill({citizens}, {posts})")
        (home / "filled").touch()
    deployment.run("init")
    return deployment


def fill(citizens: int, posts: int) -> None:
    """Every post has a draft that admin approved, 25 drafts wait, and there is a news item for ten posts."""
    from django.db import connection

    from accounts.models import User
    from feed import search
    from feed.models import Post, Stimulus
    from moderation.models import Draft
    from runtime import clock
    from runtime.transactions import write
    from society.lab.benchmark import crowd
    from society.roster import founding

    founding.initialize(founders=False)
    admin, long_ago = User.objects.get(), clock.ago(days=3)
    crowd.add_citizens(admin, citizens, int)
    crowd.add_posts(posts, int)
    news = (
        Stimulus(
            kind="news", title=f"Headline {n}", created_at=long_ago, routed_at=long_ago if n % 2 else None
        )
        for n in range(posts // 10)
    )
    with write():
        search.index(*Stimulus.objects.bulk_create(news, 1000))
    with connection.cursor() as cursor:
        cursor.execute(
            """INSERT INTO moderation_draft (citizen_id, text, original_text, enclave_id, parent_id, flags,
                created_at, state, reason, expires_at, decided_by_id, decided_at, post_id, hourly_cap,
                occasion, mood, pad, model)
            SELECT author_id, text, '', enclave_id, parent_id, '[]', published_at, 'published', '',
                published_at, %s, published_at, id, 12, 'musing', mood, '[]', ''
            FROM feed_post""",
            [admin.pk],
        )
    Draft.objects.bulk_create(
        Draft(citizen_id=p.author_id, text=p.text, enclave_id=p.enclave_id, expires_at=clock.after(days=365))
        for p in Post.objects.order_by("-id")[:25]
    )


def cpu_seconds(pid: int) -> float:
    """Of a process and those below it, ended ones included."""
    family = [top := psutil.Process(pid), *top.children(recursive=True)]
    return sum(sum(member.cpu_times()[:4]) for member in family)


def report(**figures: object) -> None:
    sys.stdout.write(f"{json.dumps(figures)}\n")
    sys.stdout.flush()
