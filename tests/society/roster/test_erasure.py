"""What is left of a deleted account in others' records, in the database's files and in a backup."""

import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.contrib.admin.models import CHANGE, LogEntry
from django.core.management import call_command
from django.db import connection

from accounts.models import User
from citizens.actions.moods import apply_mood_delta
from citizens.actions.seeds import create_seed, update_seed
from citizens.models import Topic
from feed.actions.signals import send_signal
from feed.models import Anchor
from feed.queries.posts import feed
from moderation.actions.drafts import approve
from moderation.actions.oversight import hide_post, report_post
from moderation.models import Draft, ToolCall
from runtime import http, jobs, scrubbing
from runtime.models import Network
from society.life import wishes
from society.models import Errand, Wish
from society.ops import scheduler
from society.ops.backups.archive import back_up
from society.roster.account_deletion import delete_account
from society.tools.quotations import Quotations
from society.writing.prompt import quote
from tests.deployment import Deployment
from tests.loopback import serve
from tests.rules import KEEN, every_row, fresh, stop_browsing
from tests.scripted_model import varied_answer
from tests.society.equipment import equip
from tests.society.tools.scripts import WEB, script, signal, use
from tests.stored.making import RELEASES
from tests.world import PASSWORD

SEARCH = ("search-posts", {"query": "tides"})
TIDES = "The tides turn at noon beside harbour lighthouses, says qzxpost."
PLACES = """user mail pending name former bio post topic mood hidden seed gear report reason signal title page
    private waiting"""
MARKERS = [f"qzx{place}".encode() for place in PLACES.split()]


def markers_in(content):
    return {marker for marker in MARKERS if marker in content.lower()}


def prompts():
    """They are stored deflated, where no search of the bytes would find a marker."""
    return str([draft.prompt for draft in Draft.objects.all()]).encode()


def files_of(database):
    return b"".join(file.read_bytes() for file in Path(database).parent.glob(f"{Path(database).name}*"))


def unzipped(path):
    with ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def have_reply(world, citizen, parent):
    impulse = wishes.Impulse(Wish.Occasion.REPLY, 1, threshold=-1, addressed=True)
    wish = wishes.consider(fresh(citizen), impulse, Network.current(), parent=parent)
    world.settle()
    return fresh(wish).draft


def live_with_markers(world, model, client, time, mailbox):
    Network.objects.update(signals_per_minute=20)
    User.objects.filter(pk=world.alice.pk).update(username="qzxuser", email="qzxmail@example.org")
    alice = fresh(world.alice)
    leaving = world.citizen("Qzxformer", owner=alice, bio="qzxbio", topics=["qzxtopic"], accept_tips=False)
    staying = world.citizen(owner=world.bob, traits=KEEN, allowed_capabilities=WEB)
    update_seed(staying.seed, by=world.bob, allowed_tools=["search-posts", "read-url"])
    stop_browsing()
    post = world.post(leaving, TIDES)
    script(model, [SEARCH])
    assert have_reply(world, staying, post).post
    update_seed(leaving.seed, by=alice, name="Qzxname")
    remembering = signal(world, "Do the tides turn at noon beside harbour lighthouses?").drafts.get()
    assert "Qzxname once wrote" in str(remembering.prompt)

    hide_post(world.post(leaving, "Qzxhidden."), "It said qzxreason.", by=world.admin)
    report_post(remembering.post, "qzxreport", by=alice)
    apply_mood_delta(leaving, (0.1, 0, 0), "qzxmood")
    Topic.objects.create(name="qzxtopic")
    equip(leaving.seed, "gear", 1)
    alice.teams.update(name="qzxgear")
    Anchor.objects.all().delete()  # a made-up one, which would not verify
    dropped = create_seed(alice, "Qzxseed")

    with serve({"/qzxpage": b"<title>Qzxtitle</title><p>About qzxpage."}) as server:
        script(model, [("read-url", {"url": f"{server.url}/qzxpage"})])
        linked = send_signal(alice, f"{server.url}/qzxpage")
        world.settle()
    sent = [send_signal(alice, "Is qzxsignal so?", idempotency_key="qzxsignal")]
    world.settle()
    model.answer = lambda body: "I would keep qzxprivate well away from the pilots."
    sent.append(send_signal(alice, "Is qzxprivate near?", private=True))
    world.settle()
    assert all(each.responses.exists() for each in (linked, *sent))
    model.answer = varied_answer
    for row in (linked, dropped, alice.teams.get()):
        LogEntry.objects.log_actions(world.admin.pk, [row], CHANGE)
    dropped.delete()

    client.post("/sign-in", {"username": "QzxMail@example.org", "password": "wrong"})
    client.force_login(alice)
    mailbox.reply = "550 No qzxpending@example.org here"
    client.post("/account/email", {"email": "qzxpending@example.org", "password": PASSWORD})
    scheduler.run_until_idle()
    send_signal(alice, "Still qzxwaiting?")
    jobs.run_next()
    return remembering


def test_no_marker_stays_in_the_database_or_a_new_backup(
    transactional_db, world, model, client, time, mailbox, tmp_path, monkeypatch
):
    def stored():
        on_sqlite = connection.vendor == "sqlite"
        return files_of(connection.settings_dict["NAME"]) if on_sqlite else str(every_row()).encode()

    if connection.vendor == "sqlite":  # as SQLite is usually built
        connection.cursor().execute("PRAGMA secure_delete = OFF")
    monkeypatch.setattr(http, "is_public", lambda address: address == "127.0.0.1")
    remembering = live_with_markers(world, model, client, time, mailbox)
    assert markers_in(stored()) == set(MARKERS)

    assert client.post("/account/delete", {"password": PASSWORD}).url == "/world"
    world.settle()

    assert {table for table, rows in every_row().items() if markers_in(str(rows).encode())} == set()
    assert markers_in(stored() + prompts()) == set()
    back_up(tmp_path / "backup.zip")
    assert markers_in(unzipped(tmp_path / "backup.zip")) == set()
    if connection.vendor == "sqlite":  # an index stores only how a word differs from the one before it
        assert b"qzx" not in b"".join(index_pages()).lower()
    call_command("verify")
    assert "Do the tides turn" in str(fresh(remembering).prompt)
    assert remembering.post in feed(query=remembering.text).items


def index_pages():
    for table in connection.introspection.table_names():
        if table.endswith("_search_data"):
            yield from (block for (block,) in connection.cursor().execute(f"SELECT block FROM {table}"))


def test_a_namesake_keeps_its_place_in_others_records(world, model):
    reader = world.citizen(allowed_tools=["search-posts"], traits=KEEN)
    world.post(world.citizen("Twin", owner=world.alice, accept_tips=False), TIDES)
    post = world.post(world.citizen("Twin", owner=world.bob, accept_tips=False), "Spring tides bore me.")
    stop_browsing()
    script(model, [("search-posts", {"query": "spring"})])
    reply = have_reply(world, reader, post)
    before = [*Errand.objects.values(), *ToolCall.objects.values(), reply.prompt]
    [both] = use(world, model, SEARCH)
    delete_account(world.alice)
    assert [Errand.objects.values().earliest("id"), ToolCall.objects.values().earliest("id")] == before[:2]
    assert fresh(reply).prompt == before[2] != []
    assert sorted(fresh(both).result.split("\n")) == ["Twin, 2030-01-07: Spring tides bore me.", "[erased]"]


def test_quotations_go_after_retention_has_removed_what_linked_them(world, model):
    reader = world.citizen(owner=world.bob, allowed_tools=["search-posts"], require_approval=True)
    post = world.post(world.citizen("Qzxname", owner=world.alice, accept_tips=False), TIDES)
    stop_browsing()
    script(model, [SEARCH])
    approve(have_reply(world, reader, post), by=world.bob, text="Never at noon.")
    use(world, model, SEARCH)
    assert 'says: "The tides turn' in Draft.objects.latest("id").prompt[-3]["content"]
    Errand.objects.all().delete()
    shown = [{"role": "user", "content": f"Reply to {quote(TIDES, 200)}"}, {"role": "user", "content": "Go."}]
    sharing = [world.draft(reader, text, prompt=shown) for text in ("One.", "Two.")]
    assert markers_in(sharing[0].stem.text.encode())
    delete_account(world.alice)
    assert not markers_in(str(every_row()).encode() + prompts())
    assert [fresh(draft).prompt for draft in sharing] == [[shown[0] | {"content": "[erased]"}, shown[1]]] * 2


def test_a_quotation_is_known_wherever_it_was_cut(world):
    text = 'A "quoted" start,\nthen 潮汐 and a long tail of further words.'
    quotations = Quotations([world.post(world.citizen("Zed Two"), text)], [])
    listed = f"Ada, 2030-01-06: Hello there.\nZed Two, 2030-01-07: {text}"
    for limit in range(12, 130):
        assert quotations.out_of_prompt(f"Zed wrote {quote(text, limit)}") == "[erased]"
        line = f"The tool returned {quote(listed, limit)}"
        assert quotations.out_of_prompt(line) == ("[erased]" if "Zed" in line else line)


def test_a_draft_that_was_being_written_is_briefed_again(world, model, monkeypatch):
    reader = world.citizen(owner=world.bob, traits=KEEN)
    post = world.post(world.citizen("Qzxname", owner=world.alice, accept_tips=False), TIDES)
    stop_browsing()
    have_reply(world, reader, post)

    def leave_meanwhile(*arguments):
        monkeypatch.undo()
        assert "qzxpost" in str(model.requests[-1])
        delete_account(world.alice)
        return {"held": [], "layers": {}}

    monkeypatch.setattr("society.writing.newsroom.vet", leave_meanwhile)
    assert signal(world, "Do the tides turn at noon beside harbour lighthouses?").responses.exists()
    assert not markers_in(str(every_row()).encode())


def test_a_signal_under_way_reaches_nobody_else(world, model, time):
    world.citizen(traits=KEEN), world.citizen(traits=KEEN, require_approval=True)
    stop_browsing()
    answered = send_signal(world.alice, "Why?", tier="breaking")
    world.settle()
    unanswered = send_signal(world.alice, "And why not?")
    delete_account(world.alice)
    world.citizen(traits=KEEN)
    stop_browsing()
    time.advance(300)
    world.settle()
    assert sorted(answered.drafts.values_list("state", flat=True)) == ["expired", "published"]
    assert (fresh(unanswered).signal.state, unanswered.wishes.count()) == ("refunded", 0)


@pytest.mark.sqlite_only
def test_the_log_is_emptied_once_a_long_reader_has_finished(transactional_db, world, time):
    world.post(world.citizen(owner=world.alice), TIDES)
    stop_browsing()
    database = connection.settings_dict["NAME"]
    with closing(sqlite3.connect(database, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM feed_post").fetchall()
        delete_account(world.alice)
        world.settle()
        assert markers_in(files_of(database))
    time.advance(scrubbing.RETRY_SECONDS)
    world.settle()
    assert not markers_in(files_of(database))


def test_an_account_stored_by_a_release_is_erased_too(tmp_path):
    network = Deployment(tmp_path / "home")
    ZipFile(RELEASES / "037b5d4" / "folder.zip").extractall(network.home)
    markers = [b"alice", b"barbara", b"donald", b"edsger", b"alert to weak proofs"]
    assert all(marker in files_of(network.home / "world.sqlite3").lower() for marker in markers)
    network.run("init")
    network.python("""
from accounts.models import User
from runtime import scrubbing
from society.roster.account_deletion import delete_account
delete_account(User.objects.get(username="alice"))
scrubbing.rewrite()
""")
    network.run("backup", tmp_path / "backup.zip")
    left = files_of(network.home / "world.sqlite3") + unzipped(tmp_path / "backup.zip")
    assert [marker for marker in markers if marker in left.lower()] == []
    assert network.run("verify")["withheld"] > 0
