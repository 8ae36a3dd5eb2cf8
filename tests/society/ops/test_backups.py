import json
import sqlite3
import threading
from contextlib import closing
from zipfile import ZipFile

import psycopg
import pytest
from django.db import connection

from runtime.refusals import Refusal
from society.ops.backups.archive import MANIFEST, back_up
from tests.deployment import Deployment
from tests.server import command
from tests.world import World


def rewritten(source, target, **changes):
    with ZipFile(source) as old, ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, changes.get(name, lambda content: content)(old.read(name)))
    return str(target)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A backup of a new world, whose .env names a database."""
    home = tmp_path_factory.mktemp("source")
    (home / ".env").write_text(f"DATABASE_URL=sqlite:///{home}/other.sqlite3\nEMAIL_FROM=a@example.org\n")
    Deployment(home).run("init"), Deployment(home).run("backup", home / "backup.zip")
    return home / "backup.zip"


@pytest.mark.django_db(transaction=True)
def test_a_backup_is_of_one_moment_and_holds_no_writer_up(tmp_path):
    world, posted = World(), []
    ada = world.citizen()
    world.post(ada)

    def post():
        posted.append(world.post(ada))
        connection.close()

    def meanwhile(rows):
        if len(posted) < 5:
            (writer := threading.Thread(target=post)).start()
            writer.join()

    rows = back_up(tmp_path / "backup.zip", meanwhile).rows
    assert (len(posted), rows["feed_post"], rows["feed_proof"], rows["moderation_draft"]) == (5, 1, 1, 1)
    assert [path.stat().st_mode & 0o077 for path in tmp_path.iterdir()] == [0]


def test_a_backup_replaces_only_a_backup_and_only_once_it_is_whole(world, tmp_path):
    (notes := tmp_path / "notes").write_text("Mine")
    with pytest.raises(Refusal, match="is not a backup, so it was left alone"):
        back_up(notes)
    back_up(path := tmp_path / "backup.zip")
    before = path.read_bytes()
    with pytest.raises(ZeroDivisionError):
        back_up(path, lambda rows: 1 / 0)
    assert (notes.read_text(), path.read_bytes(), len(list(tmp_path.iterdir()))) == ("Mine", before, 2)


def test_restoring_brings_keys_and_settings_but_not_the_old_database_and_keeps_what_it_replaces(
    made, tmp_path
):
    (tmp_path / "world.sqlite3").write_text("A damaged world")
    (tmp_path / "secret_key").write_text("its key")
    assert "With --replace" in command(tmp_path, "restore", str(made)).stderr
    aside = tmp_path / Deployment(tmp_path).run("restore", made, "--replace")["replaced"]
    assert {path.name: path.read_text() for path in aside.iterdir()} == {
        "world.sqlite3": "A damaged world",
        "secret_key": "its key",
    }
    assert (tmp_path / "secret_key").read_text() == (made.parent / "secret_key").read_text()
    assert (tmp_path / ".env").read_text().startswith("# DATABASE_URL=")
    assert sqlite3.connect(tmp_path / "world.sqlite3").execute(
        "SELECT count(*) FROM citizens_citizen"
    ).fetchone() == (12,)


def test_what_is_not_a_backup_of_this_version_changes_nothing(made, tmp_path):
    (cut := tmp_path / "cut.zip").write_bytes(made.read_bytes()[:-500])
    later = {MANIFEST: lambda text: json.dumps(json.loads(text) | {"migrations": [["feed", "9999_later"]]})}
    for path, words, settings in (
        (cut, "or was cut short", {}),
        (rewritten(made, tmp_path / "later.zip", **later), "made by a newer Wunderland", {}),
        (made, "WUNDERLAND_SECRET_KEY is not the key", {"WUNDERLAND_SECRET_KEY": "another"}),
    ):
        done = command(tmp_path / "home", "restore", str(path), **settings)
        assert (done.returncode, words in done.stderr, "Traceback" in done.stderr) == (1, True, False), (
            done.stderr
        )


def test_a_restore_into_postgresql_is_all_or_nothing_and_waits_for_nobody_to_be_connected(
    made, tmp_path, postgres
):
    network = Deployment(tmp_path, DATABASE_URL=(url := postgres.new_database()))
    network.run("restore", made)
    with psycopg.connect(url, autocommit=True) as database:
        database.execute("UPDATE runtime_network SET name = 'changed'")
        assert (
            "Stop the servers"
            in command(tmp_path, "restore", str(made), "--replace", DATABASE_URL=url).stderr
        )
    short = rewritten(
        made, tmp_path / "short.zip", **{"tables/citizens_xpentry.jsonl": lambda rows: rows.splitlines()[0]}
    )
    assert (
        "is damaged, so nothing was changed"
        in command(tmp_path, "restore", short, "--replace", DATABASE_URL=url).stderr
    )
    name = "from runtime.models import Network; result = Network.current().name"
    assert network.python(name) == "changed"
    with psycopg.connect(url, autocommit=True) as database:
        database.execute("DROP TABLE feed_vote; CREATE TABLE of_a_later_version ()")
    schema = network.run("restore", made, "--replace")["replaced_schema"]
    with psycopg.connect(url) as database:
        assert database.execute(f"SELECT name FROM {schema}.runtime_network").fetchall() == [("changed",)]
        assert database.execute("SELECT to_regclass('of_a_later_version')").fetchone() == (None,)
    assert network.python(name) == "wunderland-main"

    stranger = command(tmp_path / "stranger", "backup", str(tmp_path / "keyless.zip"), DATABASE_URL=url)
    assert "No backup was made. The secret key is not this world's" in stranger.stderr


def test_a_restore_leaves_another_programs_database_and_another_worlds_key_alone(made, tmp_path, postgres):
    with psycopg.connect(url := postgres.new_database(), autocommit=True) as database:
        database.execute("CREATE TABLE django_migrations ()")
    assert "not Wunderland's" in command(tmp_path, "restore", str(made), "--replace", DATABASE_URL=url).stderr
    (tmp_path / "world.sqlite3").write_text("A world")
    key = (tmp_path / "secret_key").read_text()
    named = {"SOLANA_RPC_URL": "http://127.0.0.1:1", "SOLANA_FEE_KEY": "fee_key.json"}
    aside = Deployment(tmp_path, DATABASE_URL=postgres.new_database(), **named).run("restore", made)[
        "replaced"
    ]
    assert (tmp_path / aside / "secret_key").read_text() == key


def test_a_restore_waits_for_nobody_to_have_the_file_open(made, tmp_path):
    with closing(sqlite3.connect(tmp_path / "world.sqlite3")) as database:
        database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE runtime_network (id)")
        assert "Stop the servers" in command(tmp_path, "restore", str(made), "--replace").stderr
