"""Drafts a minute from a stand-in model that takes 2 s, and a signal with and without a hung call beside it.

Every tenth citizen has a cap of 2 posts an hour, and every twentieth answer repeats an earlier one.
"""

import argparse
import random
import threading
import time
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.worlds import UNLIMITED, cpu_seconds, report
from tests.deployment import Deployment
from tests.scripted_model import is_trial, scripted_model, varied_answer
from tests.server import eventually
from tests.services import postgresql, redis_server

PLACES = 16
HANGS = "Who will wait for ever?"
POPULATE = """
from itertools import islice
from accounts.credits import grant
from accounts.models import User
from citizens.models import Citizen
from society.lab.simulation.population import generate
from society.ops.network_settings import configure
from society.roster import founding
founding.initialize(founders=False)
admin = User.objects.get()
made = list(islice(generate(admin, 1), {citizens}))
Citizen.objects.update(max_posts_per_hour=600)
Citizen.objects.filter(pk__in=[citizen.pk for citizen in made[::10]]).update(max_posts_per_hour=2)
configure(by=admin, pace_seconds=20, drafts_per_minute=1000, max_posts_per_hour=600, signals_per_minute=99)
configure(by=admin, concurrent_drafts={places}, daily_token_limit=10**9)
grant(admin, 1000, by=admin)
"""
STATE = """
from django.db.models import Count, F
from citizens.models import Citizen
from feed.models import Post
from moderation.models import Draft
from runtime.models import Job
from runtime.words import words
said = [" ".join(words(text)) for text in Post.objects.values_list("text", flat=True)]
counted = Citizen.objects.annotate(n=Count("posts"))
result = {
    "drafted_at": [at.timestamp() for at in Draft.objects.values_list("created_at", flat=True)],
    "over_their_cap": counted.filter(n__gt=F("max_posts_per_hour")).count(),
    "duplicates": len(said) - len(set(said)),
    "jobs_with_errors": list(Job.objects.exclude(error="").values_list("key", "error")),
}
"""


class StandIn:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.numbers, self.said, self.under_way, self.most = count(1), [], [], 0
        self.hanging, self.over = threading.Event(), threading.Event()

    def __call__(self, body: dict) -> str:
        self.under_way.append(body)
        self.most = max(self.most, len(self.under_way))
        if HANGS in str(body) and not self.hanging.is_set():
            self.hanging.set()
            self.over.wait()
        time.sleep(self.seconds)
        self.under_way.remove(body)
        if next(self.numbers) % 20 == 0 and not is_trial(body):
            return random.choice(self.said).upper()
        self.said.append(text := varied_answer({"messages": [body["messages"], len(self.said)]}))
        return text


def measure(
    mode: str, citizens: int, seconds: int, stand_in: StandIn, folder: Path, stack: ExitStack
) -> None:
    model = stack.enter_context(scripted_model(stand_in))
    settings = {"WUNDERLAND_LLM": "compatible:m", "WUNDERLAND_LLM_BASE_URL": model.url, **UNLIMITED}
    if mode == "cluster":
        database, broker = stack.enter_context(postgresql(durable=True)), stack.enter_context(redis_server())
        settings |= {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
    network = stack.enter_context(Deployment(folder, **settings))
    stack.callback(stand_in.over.set)
    network.python(POPULATE.format(citizens=citizens, places=PLACES))
    if mode == "cluster":
        network.site(), network.beat(), network.worker("default", "network"), network.worker("model")
    else:
        network.site("up")
    network.wait_until_ready()
    http = network.client(network.token())

    def cpu() -> float:
        return sum(cpu_seconds(process.running.pid) for process in network.processes.values())

    def signal(text: str) -> int:
        return http.post("/api/v1/signals", json={"text": text}).raise_for_status().json()["id"]

    def seconds_to_answer() -> float:
        started, sent = time.monotonic(), signal(f"What is question {next(stand_in.numbers)} about?")
        eventually(lambda: http.get(f"/api/v1/stimuli/{sent}").json()["responses"])
        return round(time.monotonic() - started, 1)

    eventually(lambda: len(stand_in.said) > PLACES)
    began, cpu_before = time.time(), cpu()
    time.sleep(seconds)
    ended, used = time.time(), cpu() - cpu_before
    state = network.python(STATE)
    drafts = sum(began <= at < ended for at in state.pop("drafted_at"))
    report(
        mode=mode,
        drafts_per_minute=round(60 * drafts / seconds),
        cpu_ms_per_draft=round(1000 * used / max(1, drafts)),
        cores_used=round(used / seconds, 2),
        most_calls_at_once=stand_in.most,
        **state,
    )
    alone = median(seconds_to_answer() for _ in range(3))
    eventually(lambda: signal(HANGS) and stand_in.hanging.wait(20))
    report(signal_seconds=alone, beside_a_hung_call=median(seconds_to_answer() for _ in range(3)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["embedded", "cluster"])
    parser.add_argument("--citizens", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--model-seconds", type=float, default=2)
    options = parser.parse_args()
    with TemporaryDirectory() as folder, ExitStack() as stack:
        measure(
            options.mode,
            options.citizens,
            options.seconds,
            StandIn(options.model_seconds),
            Path(folder),
            stack,
        )


if __name__ == "__main__":
    main()
