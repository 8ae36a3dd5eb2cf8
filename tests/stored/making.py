"""Stores a small world of this version: `scripts/test tests/stored/making.py`. Rename what it writes here.

Its posts come from the scripted stand-in for a model, and its keys protect nothing.
"""

import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from django.db import connection

from accounts.tokens import create_token
from feed.actions.signals import send_signal
from feed.payments.actions import request_payment
from feed.payments.queries import pay_link
from runtime.llm import current
from society.backups.archive import back_up
from society.bindings.actions import bind
from society.departure import delete_account
from tests.scripted_model import scripted_model
from tests.society.pages.test_every_page import fill, fill_seeds
from tests.world import World

HERE = Path(__file__).parent


@pytest.mark.django_db(transaction=True)
def test_make(time, settings, tmp_path, chain):
    world = World()
    with scripted_model() as server:
        settings.WUNDERLAND_LLM, settings.WUNDERLAND_LLM_BASE_URL = "compatible:scripted", server.url
        current.start()
        fill(world), fill_seeds(world), create_token(world.alice, "A laptop")
        world.post(world.citizen(owner=world.bob))
        send_signal(world.alice, "Between ourselves: is debate a sport?", private=True, tier="breaking")
        chain.pay(pay_link(request_payment(world.alice, "Paid in SOL?")), lamports=26_500_000)
        for _ in range(3):
            time.advance(200)
            world.settle()
    delete_account(world.bob)
    seed = world.alice.seeds.get(seed_id="bare")
    bind(seed, by=world.admin, platform="webhook", channel_id="hook", destination="http://127.0.0.1:9/hook")
    back_up(HERE / "new.backup.zip")
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as database:
        database.execute("VACUUM INTO ?", [str(tmp_path / "world.sqlite3")])
    with ZipFile(HERE / "new.folder.zip", "w", ZIP_DEFLATED) as folder:
        folder.write(tmp_path / "world.sqlite3", "world.sqlite3")
        folder.writestr("secret_key", settings.SECRET_KEY)
        assert folder.testzip() is None
