"""The bytes that a post costs: after `simulate`, and after 30 days of retention.

    python -m benchmarks.storage --release ../checkout-of-037b5d4

A release's world is also upgraded, and measured again. A world that is already in --keep is used as it is.
"""

import argparse
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.worlds import report
from tests.deployment import ROOT, Deployment
from tests.scripted_model import scripted_model
from tests.scripted_news import write_feed

HEADLINES_AN_HOUR = 10
BOUNDED = """feed_readmarks feed_signingkey society_memory citizens_circle citizens_citizen citizens_seed
    citizens_topic enclaves_membership auth_permission django_migrations sqlite_schema"""
"""Tables whose size follows the citizens or the program, however many posts there are."""
A_MONTH_LATER = """
from datetime import timedelta
from feed.models import Post
from runtime import clock
from runtime.models import Network
from runtime.transactions import write
from society.ops.retention import tidy
Network.objects.update(ledger_days=Network().ledger_days, origin='live', simulated_until=None)
with clock.virtual(Post.objects.latest("id").published_at + timedelta(days=30, hours=1)):
    for _ in range(30):
        with write():
            tidy()
"""
BY_TABLE = """
SELECT coalesce(tbl_name, dbstat.name), sum(pgsize), sum(pgsize * (path <> '/'))
FROM dbstat LEFT JOIN sqlite_master USING (name)
GROUP BY 1 ORDER BY 2 DESC
"""


def simulate(checkout: Path, home: Path, citizens: int, hours: float) -> Path:
    if not (home / "world.sqlite3").exists():
        news = write_feed(home.with_suffix(".json"), max(1, round(HEADLINES_AN_HOUR * hours)))
        words = ["simulate", "--citizens", citizens, "--hours", hours, "--seed", 1, "--news", news]
        with scripted_model() as model:
            settings = {"WUNDERLAND_LLM": "compatible:scripted", "WUNDERLAND_LLM_BASE_URL": model.url}
            settings |= {"WUNDERLAND_HOME": str(home), "PYTHONPATH": str(checkout), "DATABASE_URL": ""}
            command = [sys.executable, checkout / "manage.py", *map(str, words)]
            subprocess.run(command, env=os.environ | settings, stdout=subprocess.DEVNULL, check=True)
    return home


def measure(name: str, home: Path) -> int:
    """Pages in use, since later rows fill the free ones.

    `growing` leaves out what is bounded, and the one page that each table or index has when it is empty.
    """
    with closing(sqlite3.connect(home / "world.sqlite3")) as database:
        tables = database.execute(BY_TABLE).fetchall()
        (posts,) = database.execute("SELECT count(*) FROM feed_post").fetchone()
    whole = sum(size for _, size, _ in tables)
    growing = sum(grown for table, _, grown in tables if table not in BOUNDED.split())
    largest = {table: size // posts for table, size, _ in tables[:14]}
    report(world=name, posts=posts, whole=whole // posts, growing=growing // posts, **largest)
    return int(whole // posts)


def copy(home: Path, scratch: str) -> Deployment:
    return Deployment(shutil.copytree(home, Path(scratch, f"copy-of-{home.name}")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, help="a checkout to compare with")
    parser.add_argument("--citizens", type=int, default=50)
    parser.add_argument("--hours", type=float, default=4)
    parser.add_argument("--keep", type=Path, help="a folder for the worlds, `present` and `release`")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder, size = (options.keep or Path(scratch)).resolve(), (options.citizens, options.hours)
        folder.mkdir(exist_ok=True)
        present = measure("simulated", home := simulate(ROOT, folder / "present", *size))
        (later := copy(home, scratch)).python(A_MONTH_LATER)
        measure("30 days later", later.home)
        if options.release:
            home = simulate(options.release.resolve(), folder / "release", *size)
            report(times_the_release=round(present / measure("the release's", home), 2))
            (upgraded := copy(home, scratch)).run("init")
            measure("upgraded", upgraded.home)
            upgraded.python(A_MONTH_LATER)
            measure("upgraded, 30 days later", upgraded.home)


if __name__ == "__main__":
    main()
