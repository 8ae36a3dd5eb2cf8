"""Putting a backup in a world's place. Until it is wholly in, nothing that was there is changed."""

import shutil
import zlib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.management.color import no_style
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from feed import search
from runtime import clock, commands, database, env_file
from runtime.isolation import FORK_MARKER
from runtime.models import Network
from runtime.refusals import Refusal
from society.roster import founding

from . import archive as archives
from . import tables
from .archive import Manifest, Progress

_THIS_PLACE = {"DATABASE_URL": None, "REDIS_URL": None, "SOLANA_FEE_KEY": "fee_key.json"}


class Restored(NamedTuple):
    manifest: Manifest
    folder: Path | None
    """Where the files that it replaced are now."""
    schema: str | None
    """The same, for PostgreSQL's tables."""


def restore(path: Path, *, replace: bool = False, progress: Progress = lambda rows: None) -> Restored:
    name = f"replaced_{clock.real_now():%Y%m%d_%H%M%S_%f}"
    aside, moved_tables = settings.WUNDERLAND_HOME / name, False
    with commands.folder_to_itself():
        try:
            with archives.opened(path) as (archive, manifest):
                held = [each for each in archives.KEPT_FILES if f"files/{each}" in archive.namelist()]
                files = {each: archive.read(f"files/{each}") for each in ("secret_key", *held)}
                if FORK_MARKER in files and connection.vendor != "sqlite":
                    raise Refusal(
                        "fork_isolated", "This is a fork's backup; unset DATABASE_URL to restore it."
                    )
                _require_ready(secret_key := files["secret_key"].decode(), replace)
                if connection.vendor == "sqlite":
                    _into_sqlite(archive, manifest, progress, aside)
                else:
                    moved_tables = _into_postgresql(archive, manifest, progress, name)
        except (BadZipFile, zlib.error, EOFError, LookupError, ValueError) as error:
            raise Refusal("backup_damaged", f"{path} is damaged, so nothing was changed.") from error
        if moved_tables or (connection.vendor != "sqlite" and (aside.parent / "world.sqlite3").exists()):
            aside.mkdir(mode=0o700)  # for that world's key
        _put_back(files, aside)
        settings.SECRET_KEY = secret_key  # a migration may encrypt something
        founding.initialize()
    with suppress(OSError):
        aside.rmdir()  # if it is empty
    return Restored(manifest, aside if aside.exists() else None, name if moved_tables else None)


def _require_ready(secret_key: str, replace: bool) -> None:
    if settings.WUNDERLAND_SECRET_KEY not in ("", secret_key):
        message = "WUNDERLAND_SECRET_KEY is not the key in this backup's files/secret_key; unset it."
        raise Refusal("wrong_secret_key", message, status=409)
    occupied = True
    with suppress(DatabaseError):  # a damaged database may still hold something
        if (present := connection.introspection.table_names()) and Network._meta.db_table not in present:
            message = "The database has tables that are not Wunderland's. Restore into an empty one."
            raise Refusal("foreign_database", message, status=409)
        if _has_other_users():
            message = "Other programs are using the database. Stop the servers and workers first."
            raise Refusal("database_in_use", message, status=409)
        occupied = founding.world_exists()
    if connection.vendor == "postgresql":
        connection.ensure_connection()
    if occupied and not replace:
        message = "There is already a world here. With --replace, it is put aside, and not deleted."
        raise Refusal("world_exists", message, status=409)


def _has_other_users() -> bool:
    if connection.vendor == "sqlite":
        connection.close()  # the last to close it removes its log
        return Path(f"{connection.settings_dict['NAME']}-wal").exists()
    with connection.cursor() as cursor:
        others = (
            "datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend'"
        )
        cursor.execute(f"SELECT count(*) FROM pg_stat_activity WHERE {others}")
        return bool(cursor.fetchone()[0])


def _into_sqlite(archive: ZipFile, manifest: Manifest, progress: Progress, aside: Path) -> None:
    world = Path(connection.settings_dict["NAME"])
    with TemporaryDirectory(prefix=".restoring-", dir=world.parent) as folder:
        with database.elsewhere(fresh := Path(folder, world.name)):
            load_tables(archive, manifest, progress)
        is_empty = False
        with suppress(DatabaseError):
            is_empty = not connection.introspection.table_names()
        connection.close()
        for old in (Path(f"{world}{ending}") for ending in ("", "-wal", "-shm")):
            if is_empty:
                old.unlink(missing_ok=True)
            else:
                _put_aside(old, aside)
        fresh.replace(world)


def _into_postgresql(archive: ZipFile, manifest: Manifest, progress: Progress, schema: str) -> bool:
    """True if there were tables, which are now in `schema`."""
    quoted, present = connection.ops.quote_name, connection.introspection.table_names()
    with transaction.atomic(), connection.cursor() as cursor:
        if present:
            cursor.execute(f"CREATE SCHEMA {schema}")
        for table in present:
            cursor.execute(f"ALTER TABLE {quoted(table)} SET SCHEMA {schema}")
        load_tables(archive, manifest, progress)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    return bool(present)


def load_tables(archive: ZipFile, manifest: Manifest, progress: Progress) -> None:
    """Into an empty database, given the shape that the rows were saved in."""
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(list(manifest.migrations))
    models = tables.all_in(executor.migrate(list(manifest.migrations), plan).apps)
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")  # migrating has made some immediate
        for model in models:
            table, stored = model._meta.db_table, 0
            with archive.open(f"tables/{table}.jsonl") as file:
                for count in tables.load(model, file):
                    stored += count
                    progress(count)
            if stored != manifest.rows[table]:
                raise ValueError(table)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        search.rebuild()


def _put_back(files: dict[str, bytes], aside: Path) -> None:
    """This place's own settings stay, and so the backup's never name the database that it came from."""
    home = settings.WUNDERLAND_HOME
    for name, content in files.items():
        path = home / name
        if name == ".env":
            content = env_file.rewritten(content, _THIS_PLACE)
            path = home / ".env.restored" if path.exists() else path
        if path.exists() and path.read_bytes() == content:
            continue
        if name != "secret_key" or aside.exists():  # with no world, it has sealed nothing
            _put_aside(path, aside)
        path.touch(mode=0o600)
        path.write_bytes(content)


def _put_aside(path: Path, aside: Path) -> None:
    if path.exists():
        aside.mkdir(mode=0o700, exist_ok=True)
        shutil.move(path, aside / path.name)
