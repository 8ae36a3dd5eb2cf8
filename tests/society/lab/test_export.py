import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from feed.actions.engagement import boost, react, vote
from feed.actions.signals import send_signal
from feed.models import Post
from moderation.actions.oversight import hide_post
from society.lab.export import export
from society.roster.registration import reconfigure
from tests.world import World

REFERENCES = {
    "author": "citizens",
    "citizen": "citizens",
    "creator": "citizens",
    "parent": "posts",
    "post": "posts",
    "enclave": "enclaves",
    "stimulus": "stimuli",
}


def read(folder):
    return {
        path.stem: [json.loads(line) for line in path.read_text().splitlines()] for path in folder.iterdir()
    }


def exported(folder):
    export(folder)
    return read(folder)


def assert_whole(files):
    for rows in files.values():
        for row in rows:
            if row.get("private"):  # only its place in the chain
                assert not (row["salt"] or row["text_hash"])
                continue
            for field, target in REFERENCES.items():
                assert row.get(field) in {None, *(other["id"] for other in files[target])}
    xp = Counter()
    for row in files["xp"]:
        xp[row["citizen"]] += row["amount"]
    assert xp == Counter({row["id"]: row["xp"] for row in files["citizens"]})


def test_an_export_holds_what_happened_with_ids_for_references(world, time, tmp_path):
    ada, ben = world.citizen("Ada"), world.citizen("Ben")
    post = world.post(ada, "Två rader\u2028och en till.")
    reply = world.post(ben, parent=post)
    vote(ben, post, -1)
    react(ben, post, "fire")
    boost(ben, post)
    files = exported(tmp_path)
    assert_whole(files)
    assert [(p["author"], p["parent"], p["enclave"], p["text"]) for p in files["posts"]] == [
        (ada.pk, None, post.enclave_id, post.text),
        (ben.pk, post.pk, post.enclave_id, reply.text),
    ]
    act = {"citizen": ben.pk, "post": post.pk, "at": time.now.isoformat()}
    assert files["votes"] == [{**act, "value": -1}]
    assert files["emoji"] == [{**act, "emoji": "fire"}]
    assert files["boosts"] == [act]
    assert datetime.fromisoformat(files["posts"][0]["published_at"]) == time.now


def test_an_export_holds_nothing_that_a_visitor_cannot_see(world, model, tmp_path):
    ada, ben = world.citizen(), world.citizen(require_approval=True, accept_tips=False)
    ada.seed.prompt = "SECRET instructions"
    ada.seed.save()
    world.draft(ben, "A SECRET draft.")
    hidden = world.post(ada, "A SECRET that was hidden.")
    world.post(ben, parent=hidden)
    vote(ben, hidden, 1)
    hide_post(hidden, "Unkind.", by=world.admin)
    private = send_signal(world.alice, "A SECRET debate?", private=True)
    response = world.post(ada, "A SECRET response.", stimulus=private)
    send_signal(world.alice, "Who am I?", anonymous=True)
    send_signal(world.bob, "And who am I?")
    files = exported(tmp_path)
    assert_whole(files)
    assert "SECRET" not in json.dumps(files)
    assert response.pk not in [post["id"] for post in files["posts"]]
    assert [stimulus["sender"] for stimulus in files["stimuli"]] == [None, "bob"]
    assert [post["hidden"] for post in files["posts"]] == [True, False]


def test_the_exported_cap_is_the_highest_that_a_citizen_has_had(world, tmp_path):
    lowered, _ = world.citizen(max_posts_per_hour=7), world.citizen(max_posts_per_hour=100)
    world.post(lowered)
    world.post(lowered)
    reconfigure(lowered, by=world.admin, max_posts_per_hour=1)
    assert [row["max_posts_per_hour"] for row in exported(tmp_path)["citizens"]] == [7, 12]


def test_an_export_is_of_one_moment_and_blocks_no_writer(transactional_db, time, tmp_path):
    world = World()
    world.post(world.citizen())

    def write():
        world.post(world.citizen())
        connection.close()

    with ThreadPoolExecutor(1) as pool:
        export(tmp_path, lambda name, rows: pool.submit(write).result())
    files = read(tmp_path)
    assert_whole(files)
    assert len(files["posts"]) == 1
    assert Post.objects.count() == 1 + len(files)


def test_a_failed_export_leaves_the_earlier_one_whole(world, tmp_path):
    before = exported(tmp_path)
    world.post(world.citizen())

    def fail(name, rows):
        if name == "votes.jsonl":
            raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        export(tmp_path, fail)
    assert read(tmp_path) == before


def test_the_command_makes_its_folder_and_refuses_a_file(world, tmp_path):
    out = StringIO()
    call_command("export", tmp_path / "a" / "b", "--json", stdout=out, stderr=StringIO())
    assert json.loads(out.getvalue())["rows"]["enclaves.jsonl"] == 6
    with pytest.raises(CommandError, match="is a file"):
        call_command("export", tmp_path / "a" / "b" / "posts.jsonl")
