"""Faults under load, and then a check that nothing was lost or doubled. Exits with 1 if something was.

It kills only processes that it started. It must run as root, to mount the small disk that it fills.
"""

import argparse
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.worlds import UNLIMITED, report
from tests.deployment import Deployment
from tests.scripted_model import scripted_model, varied_answer
from tests.services import postgresql, redis_server
from tests.solana import solana_node

DISK_MB = 400
MODEL_SECONDS = 5
UNANSWERABLE = "Riddle"
"""Every seventh signal begins so. The model has nothing to say to it, so it must be refunded."""
POPULATE = """
from itertools import islice
from accounts.credits import grant
from accounts.models import User
from citizens.models import Citizen
from society.ops.network_settings import configure
from society.lab.simulation.population import generate
admin = User.objects.get()
made = list(islice(generate(admin, 1), {citizens}))
Citizen.objects.update(max_posts_per_hour=600)
Citizen.objects.filter(pk__in=[citizen.pk for citizen in made[::2]]).update(require_approval=True)
configure(by=admin, pace_seconds=30, drafts_per_minute=200, max_posts_per_hour=600, anchor_seconds=5)
configure(by=admin, signals_per_minute=1000, signals_per_hour=100_000, concurrent_drafts=16)
grant(admin, 1_000_000, by=admin)
"""
STATE = """
from django.db.models import Count, F, Sum
from accounts.models import CreditEntry, User
from citizens.models import Citizen
from feed.models import Anchor, Payment, Post, Signal, Transfer, Vote
from feed.provenance.canonical import memo
from moderation.models import Draft
from runtime.models import Job
users = User.objects.annotate(sum=Sum("credit_entries__amount", default=0))
anchors = Anchor.objects.exclude(anchored_at=None).order_by("id")
unbalanced = users.exclude(credits=F("sum")).count()
unbalanced += Citizen.objects.annotate(sum=Sum("xp_entries__amount", default=0)).exclude(xp=F("sum")).count()
unbalanced += Post.objects.annotate(n=Count("votes")).exclude(n=F("upvotes") + F("downvotes")).count()
result = {
    "signals": list(Signal.objects.values_list("pk", "state", "stimulus__body", "stimulus__response_count")),
    "entries": list(CreditEntry.objects.values_list("reason", "key", "amount")),
    "drafts": list(Draft.objects.values_list("pk", "state", "post")),
    "posts": list(Post.objects.values_list("pk", flat=True)),
    "released": list(Payment.objects.exclude(stimulus=None).values_list("pk", flat=True)),
    "received": Transfer.objects.aggregate(sum=Sum("lamports", default=0))["sum"],
    "memos": [memo(a.first_post, a.last_post, a.root) for a in anchors],
    "failed_jobs": list(Job.objects.filter(state="failed").values_list("key", "error")),
    "repeated": Post.objects.count() - Post.objects.values("text").distinct().count(),
    "unbalanced": unbalanced,
    "votes": Vote.objects.count(),
}
"""


class Load:
    """Sends signals, pays for others in SOL and approves drafts, and notes what the server acknowledged."""

    def __init__(self, sites: list[httpx.Client], chain) -> None:
        self.sites, self.chain, self.sending, self.approving = sites, chain, True, True
        self.accepted, self.paid, self.approved, self.answers = set(), set(), set(), Counter()
        self.threads = [threading.Thread(target=work, daemon=True) for work in (self.send, self.approve)]
        for thread in self.threads:
            thread.start()

    def call(self, method: str, route: str, **options):
        try:
            reply = random.choice(self.sites).request(method, f"/api/v1/{route}", **options)
        except httpx.HTTPError:
            self.answers["none"] += 1
            return None
        self.answers[reply.status_code] += 1
        return reply.json() if reply.is_success else None

    def send(self) -> None:
        """Each is sent until it is acknowledged, under one key, as a careful client would."""
        for number in count():
            route, made = "signals" if number % 4 else "payments", None
            while self.sending and not made:
                time.sleep(0.7)
                made = self.call(
                    "POST",
                    route,
                    json={"text": f"{UNANSWERABLE if number % 7 == 1 else 'Question'} {number}?"},
                    headers={"Idempotency-Key": str(number)},
                )
            if not made:
                return
            if route == "payments":
                self.chain.in_turn(self.chain.pay, made["pay_link"])
            (self.paid if route == "payments" else self.accepted).add(made["id"])

    def approve(self) -> None:
        while self.approving:
            time.sleep(0.3)
            for draft in (self.call("GET", "approvals") or {"items": []})["items"]:
                for _ in range(2):
                    if self.call("POST", f"approvals/{draft['id']}/approve"):
                        self.approved.add(draft["id"])


def problems(state: dict, load: Load, chain) -> list[str]:
    signals, drafts = {row[0]: row for row in state["signals"]}, {row[0]: row for row in state["drafts"]}
    entries = Counter((reason, key) for reason, key, _ in state["entries"])
    wrong = {
        "accepted signals that are gone": load.accepted - signals.keys(),
        "signals still open": [pk for pk, standing, *_ in signals.values() if standing == "open"],
        "signals called answered with no response": [
            row for row in signals.values() if row[1] == "answered" and not row[3]
        ],
        "unanswerable signals not refunded": [
            pk
            for pk, standing, text, _ in signals.values()
            if UNANSWERABLE in text and standing != "refunded"
        ],
        "texts published twice": state["repeated"],
        "signals stored twice": [
            text for text, n in Counter(row[2] for row in signals.values()).items() if n > 1
        ],
        "signals not charged once": [pk for pk in signals if entries["signal", f"stimulus:{pk}"] != 1],
        "wrong refunds": [
            pk for pk, row in signals.items() if entries["refund", f"stimulus:{pk}"] != (row[1] == "refunded")
        ],
        "approved drafts not published": [
            pk for pk in load.approved if drafts.get(pk, [0, ""])[1] != "published"
        ],
        "posts without exactly one draft": set(state["posts"])
        ^ {row[2] for row in drafts.values() if row[2]},
        "paid signals not released": load.paid - set(state["released"]),
        "lamports not credited": chain.in_turn(chain.svm.get_balance, chain.treasury) - state["received"],
        "anchors that differ from the chain's": chain.in_turn(chain.memos) != state["memos"],
        "ledgers or counts that do not balance": state["unbalanced"],
        "failed jobs": state["failed_jobs"],
    }
    return [f"{name}: {found}" for name, found in wrong.items() if found]


@contextmanager
def small_disk(folder: Path):
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK_MB}m", "tmpfs", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def run(mode: str, citizens: int, kills: int, rng: random.Random, logs: Path, stack: ExitStack) -> bool:
    disk, answering = stack.enter_context(small_disk(logs / "disk")), threading.Event()
    answering.set()
    calls: list[dict] = []

    def answer(body: dict) -> str:
        if UNANSWERABLE in body["messages"][-1]["content"]:
            return ""
        calls.append(body)
        time.sleep(MODEL_SECONDS), answering.wait()
        calls.remove(body)
        return varied_answer(body)

    model = stack.enter_context(scripted_model(answer))
    chain = stack.enter_context(solana_node())
    settings = {
        "WUNDERLAND_LLM": "compatible:m",
        "WUNDERLAND_LLM_BASE_URL": model.url,
        **chain.settings,
        **UNLIMITED,
    }
    if mode == "cluster":
        database, broker = (
            stack.enter_context(postgresql(disk, durable=True)),
            stack.enter_context(redis_server()),
        )
        settings |= {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
    network = stack.enter_context(Deployment(disk / "home", logs, **settings))
    network.run("init"), network.python(POPULATE.format(citizens=citizens))
    if mode == "cluster":
        network.site(), network.site(), network.beat(), network.beat()
        network.worker("default", "network"), network.worker("model"), network.worker()
    else:
        network.site("up")
    network.wait_until_ready()
    token = network.token()
    load = Load([network.client(token, site, timeout=10) for site in range(len(network.urls))], chain)

    def kill() -> None:
        victim = rng.choice(list(network.processes.values()))
        victim.kill()
        victim.start()
        if rng.random() < 0.8:  # otherwise the next fault may find it starting
            victim.wait_until_ready()

    def hang_model() -> None:
        answering.clear()
        threading.Timer(40, answering.set).start()

    def fill_disk() -> None:
        network.wait_until_ready()
        with (disk / "ballast").open("wb", buffering=0) as ballast:
            for _ in range(250):  # for 25 seconds, taking whatever is set free
                with suppress(OSError):
                    while ballast.write(bytes(65536)):
                        pass
                time.sleep(0.1)
        (disk / "ballast").unlink()
        if mode == "cluster" and database.running.poll() is not None:
            database.start().wait_until_ready()

    def restart_redis() -> None:
        broker.kill(), time.sleep(5), broker.start().wait_until_ready()

    def restart_database() -> None:
        database.stop(signal.SIGQUIT), time.sleep(5), database.start().wait_until_ready()

    faults = (
        [kill] * kills + [hang_model, fill_disk] + [restart_redis, restart_database] * 2 * (mode == "cluster")
    )
    rng.shuffle(faults)
    restarts, started, under_way = 0, time.monotonic(), []
    for fault in faults:
        time.sleep(rng.uniform(0.2, 5))
        for process in network.processes.values():  # as a supervisor would
            if process.running.poll() is not None:
                restarts += bool(process.start())
        patience = time.monotonic() + 30
        while len(calls) < 16 and time.monotonic() < patience:
            time.sleep(0.05)
        under_way.append(len(calls))
        fault()
    load.sending, faults_ended = False, time.monotonic()
    answering.set()
    while True:
        time.sleep(5)
        load.call("PATCH", "network", json={"drafts_per_minute": 1})
        state = network.python(STATE)
        if not (found := problems(state, load, chain)) or time.monotonic() > faults_ended + 400:
            break
    load.approving = False
    report(
        mode=mode,
        faults=Counter(fault.__name__ for fault in faults),
        calls_under_way=under_way,
        ended_by_themselves=restarts,
        seconds=round(faults_ended - started),
        settled_in_seconds=round(time.monotonic() - faults_ended),
        answers=load.answers,
        signals=Counter(row[1] for row in state["signals"]),
        paid_in_sol=len(load.paid),
        approved=len(load.approved),
        votes=state["votes"],
        verify=network.run("verify", "--chain"),
        problems=found,
    )
    return not found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["embedded", "cluster"])
    parser.add_argument("--citizens", type=int, default=200)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1, help="chooses the faults' order, moments and victims")
    parser.add_argument("--logs", type=Path, help="an empty folder in which to keep each process's log")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary, ExitStack() as stack:
        (logs := options.logs or Path(temporary)).chmod(0o755)
        held = run(options.mode, options.citizens, options.kills, random.Random(options.seed), logs, stack)
    sys.exit(0 if held else 1)


if __name__ == "__main__":
    main()
