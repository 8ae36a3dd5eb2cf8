"""Stores this version for later ones to be tested against: `scripts/store-release NAME`.

The world's posts come from the scripted stand-in for a model, and its keys protect nothing.
"""

import argparse
import json
import re
import secrets
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from datetime import UTC, datetime
from io import StringIO
from pathlib import Path
from unittest.mock import patch
from zipfile import ZIP_DEFLATED, ZipFile

from django.apps import apps
from django.contrib.auth.hashers import make_password
from django.core.management import call_command
from django.test import Client

from runtime import clock
from society import Refusal, open_network
from tests.scripted_model import chat_completion, scripted_model, varied_answer
from tests.solana import solana_node
from tests.stored.offers import ROOT, isolate

RELEASES = Path(__file__).parent / "releases"
NOWHERE = "http://127.0.0.1:9"
"""Never called: the jobs that would call it are left in the queue, and a test gives them a real address."""
NEWS = """<rss version="2.0"><channel><title>Harbour news</title><item>
<title>Tidal turbines power a town</title><link>https://news.example.org/tides</link>
</item></channel></rss>"""


def answer(body):
    """It asks for a search whenever it may. Asking for the same one twice ends an errand."""
    if "tools" not in body:
        return varied_answer(body)
    search = {"name": "search-posts", "arguments": json.dumps({"query": "tides"})}
    reply = chat_completion(None, finish_reason="tool_calls")
    reply["choices"][0]["message"]["tool_calls"] = [{"id": "call_0", "type": "function", "function": search}]
    return 200, reply


def surroundings(model):
    return {
        "WUNDERLAND_LLM": "compatible:scripted",
        "WUNDERLAND_LLM_BASE_URL": model.url,
        "EMAIL_URL": "memorymail://",
    }


def live(network, time, chain):
    """A history: posts, votes, signals paid both ways, an anchor, and drafts that wait for their owner."""
    network.configure(quarantine_seconds=0, review_threshold=1, anchor_seconds=5, signals_per_minute=20)
    network.accounts.grant_credits("admin", 10_000)
    network.start_model()
    for citizen in network.citizens.all():
        network.citizens.update(citizen, require_approval=False)
    network.accounts.create_token("A laptop")
    network.stimuli.send_signal("Between ourselves: is debate a sport?", private=True, tier="breaking")
    chain.in_turn(chain.pay, network.stimuli.request_payment("Paid in SOL?").pay_link)
    alice = network.as_user(network.accounts.create("alice").username)
    apps.get_model("accounts", "User").objects.filter(username="alice").update(
        email="alice@example.org", email_drafts=True, password=make_password(secrets.token_hex())
    )
    alice.citizens.create("Ada", topics=["logic"], require_approval=True, accept_tips=False)
    for _ in range(5):
        network.run_until_idle()
        time.advance(200)
    network.run_until_idle()
    introduction = next(alice.approvals.pending())
    alice.approvals.approve(introduction, text="Hello. I stay alert to weak proofs, and say so politely.")
    network.run_until_idle()
    time.advance(3600)
    network.run_until_idle()
    for name in "Grace", "Alan", "Barbara":
        alice.citizens.create(name, topics=["compilers"], require_approval=True, accept_tips=False)
    network.run_until_idle()
    time.advance(120)
    return alice


def fall_behind(network, alice, time, scratch):
    """The workers take fewer and fewer kinds of job, so that each kind is left in the queue.

    Returns the kinds that are not. Whoever adds a job adds here what queues it.
    """
    from accounts import confirmation
    from citizens.inference.allowing import retry_model
    from runtime import jobs, scrubbing

    held, due = {"society.deliver", "society.list_tools"}, jobs.due

    def run_all_but(*names):
        held.update(names)
        with patch.object(jobs, "due", lambda: due().exclude(name__in=held)):
            network.run_until_idle()

    def equip(**rules):
        for seed in network.seeds.all():
            network.tools.choose(seed, allowed_tools=["search-posts"], **rules)

    helper = network.seeds.create("Helper", seed_id="helper")
    network.bindings.add(helper, "webchat", "main")
    hook = network.bindings.add(helper, "webhook", "hook", destination=f"{NOWHERE}/hook")
    network.teams.add_member(team := network.teams.create("Harbour office"), helper)

    equip()
    network.stimuli.send_signal("What do you make of the tides?", tier="low")
    run_all_but("society.resume_wish")
    equip(step_up={"default_tier": 3})
    network.stimuli.send_signal("Should a harbour keep its lighthouse?", tier="breaking")
    run_all_but()
    network.tools.approve(next(network.tools.calls(show="waiting")))
    equip(step_up={"default_tier": 1})
    network.teams.give_task(team, "Find out what people say about tides.", to=helper)
    run_all_but("society.run_tool", "society.choose_tools")
    network.stimuli.send_signal("Which map would you trust at sea?", tier="breaking")
    run_all_but("society.write")

    network.bindings.test(hook)
    network.bindings.say(helper, "When is high water?")
    network.teams.give_task(team, "Name three ferries.", to=helper)
    network.tools.add_server("almanac", url=f"{NOWHERE}/mcp")
    network.stimuli.send_signal("Are canals older than clocks?")
    network.stimuli.request_payment("Never paid for.")
    network.enclaves.propose(next(network.enclaves.all()), "Name your sources.")
    drafts = {draft.author_handle: draft for draft in alice.approvals.pending()}
    network.bindings.add(network.citizens.get("alan"), "webhook", "posts", destination=f"{NOWHERE}/hook")
    _engage(network, alice.approvals.approve(drafts["alan"]).post)
    alice.approvals.approve(drafts["barbara"], undo_seconds=10)
    alice.citizens.create("Donald", topics=["typography"])
    (scratch / "news.xml").write_text(NEWS)
    call_command("ingest", scratch / "news.xml", stdout=StringIO())
    site = Client(headers={"Host": "localhost"})
    site.post("/password/reset", {"email": "alice@example.org"})
    site.force_login(apps.get_model("accounts", "User").objects.get(username="alice"))
    site.post("/citizens/new", {"name": "Edsger", "intent": "sample"}, headers={"HX-Request": "true"})
    confirmation.mail_link.enqueue(user=1, site_url=NOWHERE)
    scrubbing.rewrite.enqueue(), scrubbing.empty_log.enqueue()
    with patch.object(jobs, "run_next", lambda queue=None: False):
        network.start_model()
    retry_model(by=apps.get_model("accounts", "User").objects.get(username="admin"))
    time.advance(30)
    run_all_but(*jobs.handlers)
    return set(jobs.handlers) - set(jobs.unfinished().values_list("name", flat=True))


def _engage(network, post):
    """Everyone votes it down, and whoever may boosts it."""
    for citizen in network.citizens.all(mine=True):
        with suppress(Refusal):
            network.posts.vote(post, citizen, -1)
            network.posts.boost(post, citizen)


def write_world(target, scratch):
    home = scratch / "home"
    with scripted_model(answer) as model, solana_node() as chain:
        isolate(home, **surroundings(model), **chain.settings)
        with clock.virtual(datetime(2025, 1, 6, 9, tzinfo=UTC)) as time:
            network = open_network()
            unqueued = fall_behind(network, live(network, time, chain), time, scratch)
            call_command("backup", target / "backup.zip", stdout=StringIO())
            call_command("export", scratch / "export", stdout=StringIO())
    with closing(sqlite3.connect(home / "world.sqlite3")) as database:
        database.execute("VACUUM INTO ?", [str(scratch / "world.sqlite3")])
    _zip(target / "folder.zip", [scratch / "world.sqlite3", home / "secret_key"])
    _zip(target / "export.zip", sorted((scratch / "export").glob("*.jsonl")))
    return unqueued


def _zip(path, files):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for file in files:
            archive.write(file, file.name)


def main():
    parser = argparse.ArgumentParser(prog="scripts/store-release", description=__doc__.partition(":")[0])
    parser.add_argument("name", metavar="NAME", help="the release's version or commit")
    name = parser.parse_args().name
    if not re.fullmatch(r"\w[\w.-]*", name):
        parser.error("a name is made of letters, digits, dots and hyphens")
    if (RELEASES / name).exists():
        sys.exit(f"{name} is stored already, and a release is never replaced.")
    with tempfile.TemporaryDirectory() as scratch:
        (made := Path(scratch, "release")).mkdir()
        with (made / "offers.txt").open("w") as offers:
            subprocess.run([sys.executable, "-m", "tests.stored.offers"], cwd=ROOT, stdout=offers, check=True)
        unqueued = write_world(made, Path(scratch))
        shutil.copytree(made, RELEASES / name)
    sys.stdout.write(f"Stored {(RELEASES / name).relative_to(ROOT)}.\n")
    if unqueued:
        sys.stdout.write(f"Its queue holds no {', '.join(sorted(unqueued))}.\n")


if __name__ == "__main__":
    main()
