"""Making a fork. It goes through a backup's tables, so the source may be running, on either database."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit
from zipfile import ZipFile

from django.conf import settings
from django.db import connection

from citizens.queries import living
from feed.queries.posts import public_count
from runtime import clock
from runtime.isolation import FORK_MARKER
from runtime.models import Network
from society.ops.backups import archive, restoring
from society.studies.processes import Watch, Worker, unwatched
from society.studies.records import Fork
from society.studies.worlds import require_empty

from .cutting_off import cut_off

_TABLES = "tables.zip"


def fork(folder: Path, watch: Watch = unwatched) -> Fork:
    """The folder appears only once the fork in it is whole, and rid of secrets."""
    require_empty(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".forking-", dir=folder.parent) as scratch:
        (home := Path(scratch, "home")).mkdir(mode=0o700)
        marker = {"of": Network.current().name, "made_at": clock.real_now().isoformat()}
        (home / FORK_MARKER).write_text(json.dumps(marker))
        (home / ".env").write_text(_model_settings(), "utf-8")
        with ZipFile(home / _TABLES, "w") as tables:
            manifest = archive.write_tables(tables, lambda rows: watch(0.0, "Reading the world."))
        with Worker(home, words=False) as worker:
            made = worker.do("fork", {"manifest": manifest.model_dump_json()}, watch)
        (home / _TABLES).unlink()
        home.replace(folder)
    return Fork(folder=str(folder), **made)


def _model_settings() -> str:
    """Without a key, or an address that may hold one."""
    url = urlsplit(settings.WUNDERLAND_LLM_BASE_URL)
    kept = {
        "WUNDERLAND_LLM": settings.WUNDERLAND_LLM,
        "WUNDERLAND_LLM_BASE_URL": "" if url.query or "@" in url.netloc else url.geturl(),
    }
    return "".join(f"{name}='{value}'\n" for name, value in kept.items() if value and "'" not in value)


def take_in(watch: Watch, *, manifest: str) -> dict[str, Any]:
    """In the fork's own process."""
    listed, stored = archive.Manifest.model_validate_json(manifest), 0

    def count(rows: int) -> None:
        nonlocal stored
        stored += rows
        watch(0.9 * stored / sum(listed.rows.values()), "Copying the world.")

    with ZipFile(settings.WUNDERLAND_HOME / _TABLES) as tables:
        restoring.load_tables(tables, listed, count)
    made = {"password": cut_off(), "citizens": living().count(), "posts": public_count()}
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")  # or what was erased would stay in the file's spare space
    connection.close()
    return made
