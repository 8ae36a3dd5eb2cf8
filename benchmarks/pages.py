"""How long pages take with many posts, against few. Both servers run at once, and requests alternate.

An event is written before each request, so that what a page keeps between events is read anew.
"""

import argparse
import sqlite3
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.worlds import report, world

PAGES = {
    "/world": "/world",
    "/world, signed in": "/world",
    "a thread": "/posts/{post}",
    "search, a word in 1 post of 18": "/world?q=climate",
    "search, a word in 1 post of 250": "/world?q=word77",
    "search, two words": "/world?q=climate+energy",
    "search, no match": "/world?q=zebra",
    "/approvals": "/approvals",
}
EVENT = "INSERT INTO runtime_event (kind, data, at) VALUES ('status', '{}', datetime())"
SIGN_IN = """
from django.test import Client
from accounts.models import User
from feed.models import Post
(client := Client()).force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")
result = client.cookies["sessionid"].value, Post.objects.latest("id").root_id
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, nargs=2, default=[10_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the worlds for the next run")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        few, many = (world((options.keep or Path(temporary)) / str(n), 1000, n) for n in options.posts)
        with few, many:
            sites = []
            for each in (few, many):
                each.site().wait_until_ready()
                database = sqlite3.connect(each.home / "world.sqlite3", isolation_level=None)
                sites.append((each.client(), database, *each.python(SIGN_IN)))
            for name, address in PAGES.items():
                times: list[list[float]] = [[], []]
                for _ in range(40):
                    for (http, database, session, post), taken in zip(sites, times, strict=True):
                        database.execute(EVENT)
                        cookie = (
                            {"Cookie": f"sessionid={session}"}
                            if "approvals" in name or "signed" in name
                            else {}
                        )
                        started = time.perf_counter()
                        http.get(address.format(post=post), headers=cookie).raise_for_status()
                        taken.append((time.perf_counter() - started) * 1000)
                small, large = map(statistics.median, times)
                report(
                    page=name, few_ms=round(small, 1), many_ms=round(large, 1), ratio=round(large / small, 2)
                )


if __name__ == "__main__":
    main()
