"""One Celery worker against two, on PostgreSQL: a round of browsing, and answers from a slow hosted model."""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from benchmarks.worlds import report, world
from runtime.transactions import WORLD_LOCK
from tests.scripted_model import scripted_model, varied_answer
from tests.server import eventually
from tests.services import postgresql, redis_server

MODEL_SECONDS = 2
SAMPLE_SECONDS = 0.03
LOCK = f"SELECT pg_advisory_xact_lock({WORLD_LOCK})"
MISCOUNTED = "feed_post p WHERE score <> (SELECT coalesce(sum(value), 0) FROM feed_vote WHERE post_id = p.id)"
SAMPLE = """SELECT
    (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND granted),
    count(*) FILTER (WHERE state = 'running'), count(*) FILTER (WHERE state IN ('queued', 'running'))
    FROM runtime_job WHERE name = 'society.browse'"""


def watch_round(sql: psycopg.Connection, citizens: int) -> tuple[int, float]:
    """Sessions a second, and for how much of the time that workers spend on them anyone holds the lock."""
    while not sql.execute(SAMPLE).fetchone()[1]:
        time.sleep(SAMPLE_SECONDS)
    started, held, browsing, unfinished = time.monotonic(), 0, 0, 1
    while unfinished:
        locks, running, unfinished = sql.execute(SAMPLE).fetchone()
        held, browsing = held + locks, browsing + running
        time.sleep(SAMPLE_SECONDS)
    return round(citizens / (time.monotonic() - started)), round(held / browsing, 3)


def measure(
    database: str, broker: str, queues: list[list[str]], citizens: int, signals: int
) -> dict[str, float]:
    def slowly(body: dict) -> str:
        time.sleep(MODEL_SECONDS)
        return varied_answer(body)

    with (
        TemporaryDirectory() as folder,
        scripted_model(slowly) as model,
        psycopg.connect(database, autocommit=True) as sql,
    ):
        writer = {
            "WUNDERLAND_LLM": "compatible:m" if signals else "none",
            "WUNDERLAND_LLM_BASE_URL": model.url,
        }

        def count(rows: str) -> int:
            return sql.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]

        with world(
            Path(folder), citizens, 2 * citizens, DATABASE_URL=database, REDIS_URL=broker, **writer
        ) as cluster:
            sql.execute("UPDATE citizens_citizen SET next_session_at = now() + interval '1 day'; ANALYZE")
            sql.execute("UPDATE runtime_network SET pace_seconds = 86400, signals_per_minute = 99")
            for chosen in queues:
                cluster.worker(*chosen)
            cluster.beat()
            eventually(lambda: count("runtime_status WHERE part = 'scheduler'"))
            if signals:
                cluster.site().wait_until_ready()
                eventually(lambda: count("runtime_status WHERE part = 'model' AND state = 'ready'"))
                http = cluster.client(cluster.token())
            figures = {}
            for name, sent in (("first", 0), ("second", signals)):
                sessions, started = count("society_session"), time.monotonic()
                sql.execute(f"{LOCK}; UPDATE citizens_citizen SET next_session_at = now()")
                with ThreadPoolExecutor(1) as pool:
                    watched = pool.submit(watch_round, sql, citizens)
                    for number in range(sent):
                        http.post("/api/v1/signals", json={"text": f"Question {number}?"}).raise_for_status()
                figures[f"{name}_sessions_per_second"], figures[f"{name}_share_locked"] = watched.result()
                while (
                    count("feed_signal WHERE state = 'open'")
                    or count("society_session") < sessions + citizens
                ):
                    time.sleep(0.2)
            return {
                **figures,
                "second_seconds_in_all": round(time.monotonic() - started, 1),
                "sessions_doubled": count("society_session") - 2 * citizens,
                "posts_miscounted": count(MISCOUNTED),
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--citizens", type=int, default=5000)
    parser.add_argument(
        "--signals", type=int, default=10, help="in the second round; with 0, no model is set"
    )
    options = parser.parse_args()
    arrangements = {"one": [[]], "two alike": [[], []]}
    if options.signals:
        arrangements["two by queue"] = [["default", "network"], ["model"]]
    with postgresql(durable=True) as database, redis_server() as broker:
        for name, queues in arrangements.items():
            figures = measure(database.new_database(), broker.url, queues, options.citizens, options.signals)
            report(workers=name, **figures)


if __name__ == "__main__":
    main()
