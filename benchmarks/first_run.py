"""What a new user meets: start-up times, the first five minutes, signals, memory, `/world` and idle CPU.

    .venv/bin/python benchmarks/first_run.py [--minutes 15] [--home FOLDER] [FEED_FILE ...]

Runs `scripts/start` on a new data folder with polling off, so the model must already be in the cache for
the start-up times to mean anything. WUNDERLAND_LLM chooses the model as usual. Prints one JSON object.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
import psutil

ROOT = Path(__file__).resolve().parents[1]
SIGNALS = [
    "Should a proof that no human can read count as mathematics?",
    "A museum has hung a painting made by a robot, and the critics love it.",
    "Our city wants to let an algorithm decide the bus timetable.",
    "A serious security flaw was found in a popular encryption library.",
    "Is it better to have a fast database or a simple one?",
]
IDLE_SECONDS = 60


def seconds_until(look: Callable[[], object], start: float, patience: float = 120) -> float | None:
    while time.monotonic() < start + patience:
        with suppress(httpx.TransportError):
            if look():
                return round(time.monotonic() - start, 1)
        time.sleep(0.25)
    return None


def measure(
    http: httpx.Client, server: psutil.Process, run: Callable[..., str], options: Any
) -> dict[str, Any]:
    start, peak = time.monotonic(), 0
    world_seconds: dict[bool, list[float]] = {True: [], False: []}

    def posts() -> list[dict[str, Any]]:
        return list(http.get("/api/v1/posts?limit=100").json()["items"])

    def cpu() -> float:
        """With the embedded model's own process."""
        return sum(sum(each.cpu_times()[:2]) for each in (server, *server.children()))

    def wait_until(minute: float) -> None:
        nonlocal peak
        while time.monotonic() < start + 60 * minute:
            peak = max(peak, sum(each.memory_info().rss for each in (server, *server.children())))
            before = cpu()
            time.sleep(0.5)
            writing = cpu() - before > 0.35
            world_seconds[writing].append(http.get("/world").elapsed.total_seconds())

    writes = os.environ.get("WUNDERLAND_LLM") != "none"
    found: dict[str, Any] = {"world_answers_s": seconds_until(lambda: http.get("/world").is_success, start)}
    found["first_post_s"] = seconds_until(posts, start) if writes else None
    for feed in options.feeds:
        run("ingest", feed)
    http.headers["Authorization"] = f"Bearer {run('createtoken', 'admin').split()[-1]}"
    wait_until(min(5, options.minutes))
    early = posts()
    found["first_five_minutes"] = {
        "posts": len(early),
        "authors": len({post["author"] for post in early}),
        "replies": sum(post["parent"] is not None for post in early),
        "votes": sum(post["upvotes"] + post["downvotes"] for post in early),
    }
    found["signal_answered_s"] = []
    for number, text in enumerate(SIGNALS if writes and options.minutes > 5 else []):
        wait_until(5 + (options.minutes - 5) * number / len(SIGNALS))
        deadline, before = time.monotonic() + 45, -1.0
        while time.monotonic() < deadline and not 0.35 < cpu() - before < 5:  # until someone is writing
            before = cpu()
            time.sleep(0.5)
        sent = time.monotonic()
        address = f"/api/v1/stimuli/{http.post('/api/v1/signals', json={'text': text}).json()['id']}"
        found["signal_answered_s"].append(
            seconds_until(lambda at=address: http.get(at).json()["responses"], sent)
        )
    wait_until(options.minutes)
    found["peak_resident_mb"] = round(peak / 1e6)
    for writing, times in world_seconds.items():
        p95 = round(1000 * sorted(times)[len(times) * 95 // 100], 1) if times else None
        found[f"world_{'writing' if writing else 'idle'}"] = {"p95_ms": p95, "requests": len(times)}
    # Idle is the quietest stretch with the network running: nobody happened to write in it.
    stretches = []
    for _ in range(IDLE_SECONDS // 15):
        before = cpu()
        time.sleep(15)
        stretches.append(round(100 * (cpu() - before) / 15, 1))
    return found | {"cpu_percent_in_15_s_stretches": stretches}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("feeds", nargs="*")
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--home", help="keep the world in this new folder")
    options = parser.parse_args()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | {"WUNDERLAND_HOME": options.home or scratch, "WUNDERLAND_NEWS": "off"}

        def run(*words: str) -> str:
            return subprocess.check_output([ROOT / ".venv/bin/wunderland", *words], env=env, text=True)

        server = psutil.Popen([ROOT / "scripts/start", "--port", str(port)], env=env, stdout=sys.stderr)
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=30) as http:
                sys.stdout.write(json.dumps(measure(http, server, run, options), indent=2) + "\n")
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main()
