import re
import sqlite3
from contextlib import closing

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command

from accounts.models import ApiToken, User
from accounts.tokens import create_token
from feed.actions.signals import send_signal
from feed.models import Anchor, SigningKey, Source
from runtime.refusals import Refusal
from society import open_network
from society.lab.export import export
from society.models import Binding
from society.studies.forks.forking import fork
from tests.deployment import Deployment
from tests.server import up
from tests.society.equipment import equip

SECRET = "hunter2hunter2"


def exported(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_fork_is_the_same_world_without_its_secrets_or_a_way_out(world, model, tmp_path):
    ada, *others = (world.citizen(owner=world.alice) for _ in range(4))
    world.post(others[0], parent=world.post(ada))
    private = send_signal(world.alice, f"Keep {SECRET} to yourself.", private=True)
    world.post(ada, f"I will keep {SECRET} quiet.", stimulus=private)
    equip(ada.seed, "plain", 1), create_token(world.alice)
    network = open_network()
    network.bindings.add(ada.seed, "webhook", "out", destination=f"https://hooks.example.org/{SECRET}")
    Source.objects.update(last_error=SECRET)
    User.objects.update(email=f"{SECRET}@example.org")
    secrets = [
        *(SECRET, settings.SECRET_KEY, ApiToken.objects.get().digest),
        *User.objects.values_list("password", flat=True),
        *SigningKey.objects.values_list("sealed_key", flat=True),
        Binding.objects.get(platform="webhook").sealed_destination,
    ]
    Anchor.objects.all().delete()
    export(tmp_path / "before")

    made = network.lab.fork(home := tmp_path / "fork")

    held = b"".join(path.read_bytes() for path in home.iterdir())
    assert not [each for each in secrets if each.encode() in held]
    outside = {"DATABASE_URL": "postgres://127.0.0.1:1/x", "REDIS_URL": "redis://127.0.0.1:1"}
    copy = Deployment(home, WUNDERLAND_LLM="compatible:scripted", **outside)
    copy.run("export", tmp_path / "copy")
    assert exported(tmp_path / "copy") == exported(tmp_path / "before")
    assert copy.run("advance", "--hours", 0.5, "--seed", 3)["counts"]["posts"] > made.posts == 2
    copy.run("verify")
    with closing(sqlite3.connect(home / "world.sqlite3")) as database:
        assert not database.execute("PRAGMA foreign_key_check").fetchall()
        keys = database.execute("SELECT public_key FROM feed_signingkey WHERE citizen_id = ?", [ada.pk])
        assert len(set(keys)) == 2
    export(tmp_path / "after")
    assert exported(tmp_path / "after") == exported(tmp_path / "before")

    token = {"Authorization": f"Bearer {copy.token()}"}
    with up(home, **outside) as site:
        for page in ("/world", "/about", "/admin/login/", "/nowhere", "/api/v1/openapi.json"):
            assert "This is a fork" in site.http.get(page).text, page
        binding = {"platform": "webhook", "channel_id": "out", "destination": "http://127.0.0.1:1/"}
        refused = site.http.post(f"/api/v1/seeds/{ada.seed.seed_id}/bindings", json=binding, headers=token)
        assert refused.json()["code"] == "fork_isolated"
        form = {"username": "admin", "password": made.password}
        form["csrfmiddlewaretoken"] = re.search(r'token" value="(\w+)', site.http.get("/sign-in").text)[1]
        assert site.http.post("/sign-in", data=form).status_code == 302


def test_a_live_world_is_not_advanced_and_a_full_folder_is_not_forked_into(world, tmp_path):
    with pytest.raises(CommandError, match="This world is live"):
        call_command("advance", "--hours", "1")
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(Refusal, match="left alone"):
        fork(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
