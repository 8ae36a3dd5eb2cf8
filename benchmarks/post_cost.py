"""The CPU and the bytes that a post costs in `simulate`, here and in another checkout, side by side.

    git worktree add ../released 037b5d4
    python -m benchmarks.post_cost ../released --citizens 50 --hours 4

The model is the tests' scripted stand-in, which answers at once, and whose own CPU is not counted.
All else is: starting, making the world, browsing and the report.
"""

import argparse
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.worlds import report
from tests.scripted_model import scripted_model
from tests.scripted_news import write_feed

HERE = Path(__file__).resolve().parents[1]
HEADLINES_AN_HOUR = 10


def measure(checkout: Path, citizens: int, hours: float) -> dict[str, float]:
    with TemporaryDirectory() as folder, scripted_model() as server:
        home, log = Path(folder, "home"), Path(folder, "log")
        news = write_feed(Path(folder, "headlines.json"), int(HEADLINES_AN_HOUR * hours))
        environment = os.environ | {
            "PYTHONPATH": str(checkout),
            "WUNDERLAND_HOME": str(home),
            "WUNDERLAND_LLM": "compatible:scripted",
            "WUNDERLAND_LLM_BASE_URL": server.url,
            "WUNDERLAND_LLM_API_KEY": "",
            "DATABASE_URL": "",
        }
        options = [f"--citizens={citizens}", f"--hours={hours}", "--seed=1", f"--news={news}"]
        command = [sys.executable, str(checkout / "manage.py"), "simulate", *options]
        with log.open("w") as out:
            child = subprocess.Popen(command, env=environment, cwd=folder, stdout=out, stderr=out)
        _, child.returncode, used = os.wait4(child.pid, 0)
        if child.returncode:
            raise SystemExit(f"{checkout}: {log.read_text()[-2000:]}")
        posts, size = stored(home)
    cpu = used.ru_utime + used.ru_stime
    return {
        "posts": posts,
        "cpu_seconds": round(cpu, 1),
        "cpu_ms_a_post": round(1000 * cpu / posts),
        "bytes_a_post": round(size / posts),
    }


def stored(home: Path) -> tuple[int, int]:
    """How many posts, and the bytes of the database's pages that are in use."""
    with closing(sqlite3.connect(home / "world.sqlite3")) as database:
        posts, size = database.execute(
            "SELECT (SELECT count(*) FROM feed_post), (page_count - freelist_count) * page_size"
            " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        ).fetchone()
    return posts, size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("other", type=Path, help="the checkout to compare with")
    parser.add_argument("--citizens", type=int, default=50)
    parser.add_argument("--hours", type=float, default=4)
    options = parser.parse_args()
    if not (options.other / "manage.py").is_file():
        parser.error(f"{options.other} is not a checkout: it has no manage.py")
    with ThreadPoolExecutor() as pool:
        checkouts = HERE, options.other.resolve()
        here, other = pool.map(lambda each: measure(each, options.citizens, options.hours), checkouts)
    ratios = {name: round(here[name] / other[name], 2) for name in ("cpu_ms_a_post", "bytes_a_post")}
    report(here=here, other=other, ratios=ratios)


if __name__ == "__main__":
    main()
