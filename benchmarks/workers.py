"""One Celery worker against two, on PostgreSQL: a round of browsing, and answers from a slow hosted model."""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from benchmarks.worlds import report, world
from runtime.transactions import WORLD_LOCK
from tests.scripted_model import scripted_model, varied_answer
from tests.server import eventually
from tests.services import postgresql, redis_server

MODEL_SECONDS = 2
SIGNALS = 10
LOCK = f"SELECT pg_advisory_xact_lock({WORLD_LOCK})"


def measure(database: str, broker: str, queues: list[list[str]], citizens: int) -> dict[str, float]:
    def slowly(body: dict) -> str:
        time.sleep(MODEL_SECONDS)
        return varied_answer(body)

    with (
        TemporaryDirectory() as folder,
        scripted_model(slowly) as model,
        psycopg.connect(database, autocommit=True) as sql,
    ):
        writer = {"WUNDERLAND_LLM": "compatible:m", "WUNDERLAND_LLM_BASE_URL": model.url}

        def count(rows: str) -> int:
            return sql.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]

        with world(
            Path(folder), citizens, 2 * citizens, DATABASE_URL=database, REDIS_URL=broker, **writer
        ) as cluster:
            sql.execute("UPDATE citizens_citizen SET next_session_at = now() + interval '1 day'; ANALYZE")
            sql.execute("UPDATE runtime_network SET pace_seconds = 86400, signals_per_minute = 99")
            for chosen in queues:
                cluster.worker(*chosen)
            cluster.beat(), cluster.site().wait_until_ready()
            eventually(lambda: count("runtime_status WHERE part = 'model' AND state = 'ready'"))
            http, figures = cluster.client(cluster.token()), {}
            for name, signals in (("browsing", 0), ("both", SIGNALS)):
                sessions, started, browsed = count("society_session") + citizens, time.monotonic(), None
                sql.execute(f"{LOCK}; UPDATE citizens_citizen SET next_session_at = now()")
                for number in range(signals):
                    http.post("/api/v1/signals", json={"text": f"Question {number}?"}).raise_for_status()
                while browsed is None or count("feed_signal WHERE state = 'open'"):
                    if browsed is None and count("society_session") >= sessions:
                        browsed = time.monotonic() - started
                    time.sleep(0.2)
                figures[f"{name}_sessions_per_second"] = round(citizens / browsed)
            return {**figures, "both_seconds_in_all": round(time.monotonic() - started, 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--citizens", type=int, default=5000)
    options = parser.parse_args()
    with postgresql(durable=True) as database, redis_server() as broker:
        for name, queues in (
            ("one", [[]]),
            ("two alike", [[], []]),
            ("two by queue", [["default", "network"], ["model"]]),
        ):
            report(workers=name, **measure(database.new_database(), broker.url, queues, options.citizens))


if __name__ == "__main__":
    main()
