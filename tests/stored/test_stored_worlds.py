"""Every world that a release stored opens whole in this one. Add to these files, and never replace one.

The numbered zips are from before the first release. `releases/` has a folder for each release.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.deployment import Deployment

HERE = Path(__file__).parent
GROWS = {"django_migrations", "django_content_type", "auth_permission", "runtime_job", "runtime_status"}
PACKED = ("original_text", "prompt", "layers", "urge")
"""Columns of drafts that are stored in another form, and so are compared as the program reads them."""
USE_IT = (
    f"PACKED = {PACKED}"
    + """
from django.apps import apps
from django.test import Client
from accounts.models import User
from citizens.models import Citizen
from feed.actions.posts import publish_post
from feed.models import Debate, Post, Stimulus
from feed.queries import posts
from moderation.models import Draft
from runtime.sealing import unseal
from society.models import Binding
rows = sum(len(model.objects.all()) for model in apps.get_models())
(client := Client(headers={"Host": "localhost"})).force_login(User.objects.get(username="admin"))
sampled = [row for model in (Post, Stimulus, Citizen) for row in list(model.objects.order_by("pk"))[::5]]
pages = [row.get_absolute_url() for row in sampled]
pages += ["/world", "/approvals?whose=everyone", "/pulse", "/admin/status"]
pages += [f"{pages[0]}/proof", f"{pages[0]}/why"]
last = Post.objects.filter(hidden=False, private=False).latest("id")
new = publish_post(last.author, "Zebras, after an upgrade.", enclave=last.enclave)
result = {
    "drafts": [[getattr(draft, name) for name in PACKED] for draft in Draft.objects.order_by("pk")],
    "broken": [page for page in pages if client.get(page).status_code != 200],
    "secrets": [unseal(row.sealed_destination) for row in Binding.objects.exclude(sealed_destination="")],
    "found": [len(posts.feed(query=word).items) > 0 for word in ("zebra", "alert")],
    "debates": Debate.objects.filter(stances__isnull=False).distinct().count(),
    "continues": new.proof.number == last.author.posts.count(),
}
"""
)


def name_of(path):
    return path.relative_to(HERE).as_posix()


def is_plain(table, column):
    return table != "moderation_draft" or column not in PACKED


def packed_parts(columns, rows):
    """A world from before the security layers has none."""
    drafts = [{"layers": {}} | dict(zip(columns, row, strict=True)) for row in rows]
    return [[draft[name] for name in PACKED] for draft in drafts]


def drafts_of(path):
    with closing(sqlite3.connect(path)) as database:
        found = database.execute("SELECT * FROM moderation_draft ORDER BY id")
        drafts = packed_parts([column[0] for column in found.description], found)
    return [[original, *(json.loads(part or "{}") for part in parts)] for original, *parts in drafts]


def tables_of(path, columns=None):
    with closing(sqlite3.connect(path)) as database:
        names = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        columns = columns or {
            table: [
                column[1]
                for column in database.execute(f"PRAGMA table_info({table})")
                if is_plain(table, column[1])
            ]
            for (table,) in database.execute(f"{names} AND name NOT LIKE 'feed_%_search%'").fetchall()
        }
        selects = {
            table: f"""SELECT "{'", "'.join(names)}" FROM {table}""" for table, names in columns.items()
        }
        return columns, {table: set(database.execute(select)) for table, select in selects.items()}


def only(columns, lines):
    places = [lines[0].index(column) for column in columns]
    return [[line[place] for place in places] for line in lines]


def assert_usable(network, drafts):
    used = network.python(USE_IT)
    assert used["drafts"] == drafts and any(prompt for _, prompt, *_ in drafts)
    assert (used["broken"], used["found"], used["continues"]) == ([], [True, True], True)
    assert "127.0.0.1:9/hook" in used["secrets"][0]
    assert network.run("verify")["posts"] > 20
    return used


@pytest.mark.parametrize("stored", sorted(HERE.rglob("*folder.zip")), ids=name_of)
def test_a_stored_data_folder_keeps_every_value_and_works(stored, tmp_path):
    ZipFile(stored).extractall(tmp_path)
    columns, before = tables_of(tmp_path / "world.sqlite3")
    drafts = drafts_of(tmp_path / "world.sqlite3")
    assert Deployment(tmp_path).run("init")["password"] is None
    _, after = tables_of(tmp_path / "world.sqlite3", columns)
    for table, rows in before.items():
        assert len(rows) <= len(after[table]) if table in GROWS else rows == after[table], table
    assert assert_usable(Deployment(tmp_path), drafts)["debates"] == 3


@pytest.mark.parametrize("stored", sorted(HERE.rglob("*backup.zip")), ids=name_of)
def test_a_stored_backup_goes_through_postgresql_and_back_to_sqlite_whole(stored, tmp_path, postgres):
    large, small = (
        Deployment(tmp_path / "large", DATABASE_URL=postgres.new_database()),
        Deployment(tmp_path / "small"),
    )
    large.run("restore", stored), large.run("backup", tmp_path / "moved.zip")
    small.run("restore", tmp_path / "moved.zip"), small.run("backup", tmp_path / "back.zip")
    with ZipFile(stored) as first, ZipFile(tmp_path / "back.zip") as last:
        for name in first.namelist():
            if name.startswith("tables/") and Path(name).stem not in GROWS:
                old, new = ([json.loads(line) for line in each.open(name)] for each in (first, last))
                plain = [column for column in old[0] if is_plain(Path(name).stem, column)]
                assert only(plain, old) == only(plain, new), name
        columns, *drafts = map(json.loads, first.open("tables/moderation_draft.jsonl"))
        assert (tmp_path / "small" / "fee_key.json").read_bytes() == first.read("files/fee_key.json")
    assert_usable(large, packed_parts(columns, drafts))
