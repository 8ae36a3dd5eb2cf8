"""The CPU of every page, route and recurring job in a world of 3 days, and with ten times the history.

It runs on SQLite, or under `python -m tests.services` on PostgreSQL, whose process is counted too. No part of
a page is kept from one request to the next.
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import django

from benchmarks.worlds import report

TARGET = 1.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=5000, help="in the younger world")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    young, old = measure(options.posts, options.repeats)
    ratios = {name: old[name] / young[name] for name in young}
    for name in sorted(ratios, key=ratios.__getitem__):
        times = {"ms": round(young[name], 1), "ms_at_ten_times": round(old[name], 1)}
        report(read=name, **times, ratio=round(ratios[name], 2))
    missed = sum(ratio > TARGET for ratio in ratios.values())
    report(reads=len(ratios), median_ratio=round(statistics.median(ratios.values()), 2), over_target=missed)


def measure(posts: int, repeats: int) -> tuple[dict[str, float], dict[str, float]]:
    from django.conf import settings
    from django.db import connection

    from runtime import clock
    from runtime.llm import current
    from tests.history import Past
    from tests.scripted_model import scripted_model
    from tests.world import START, World

    settings.ALLOWED_HOSTS += ["testserver"]
    connection.creation.create_test_db(verbosity=0, serialize=False)
    with clock.virtual(START) as virtual, scripted_model() as model:
        world = World()
        settings.WUNDERLAND_LLM, settings.WUNDERLAND_LLM_BASE_URL = "compatible:scripted", model.url
        current.start()
        world.settle()
        past = Past(world, virtual, posts)
        reads, cpu = past.reads(), cpu_clock()
        young = {name: least_ms(read, cpu, repeats) for name, read in reads.items()}
        past.lengthen(times=10)
        return young, {name: least_ms(read, cpu, repeats) for name, read in reads.items()}


def cpu_clock() -> Callable[[], float]:
    """Seconds used by this process, and by the one that serves it on PostgreSQL."""
    from django.db import connection

    if connection.vendor != "postgresql":
        return time.process_time
    with connection.cursor() as cursor:
        cursor.execute("SET max_parallel_workers_per_gather = 0")  # so that one process does it all
        cursor.execute("SELECT pg_backend_pid()")
        server = Path(f"/proc/{cursor.fetchone()[0]}/schedstat")
    return lambda: time.process_time() + int(server.read_text().split()[0]) / 1e9


def least_ms(read: Callable[[], object], cpu: Callable[[], float], repeats: int) -> float:
    spent = []
    for _ in range(repeats):
        before = cpu()
        read()
        spent.append(cpu() - before)
    return 1000 * min(spent)


if __name__ == "__main__":
    main()
