"""Making a backup, and opening one."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Literal
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.apps import apps
from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from pydantic import BaseModel, ValidationError

from feed.provenance.anchoring import fee_key
from runtime import clock, sealing
from runtime.isolation import FORK_MARKER
from runtime.refusals import Refusal
from runtime.transactions import snapshot

from . import tables

MANIFEST = "wunderland-backup.json"
KEPT_FILES = (".env", "fee_key.json", FORK_MARKER)

Progress = Callable[[int], object]
"""Told how many more rows are done."""


class Manifest(BaseModel):
    format: Literal[1]
    made_at: datetime
    migrations: list[tuple[str, str]]
    """The last of each app: the shape that the rows have."""
    rows: dict[str, int]


def back_up(path: Path, progress: Progress = lambda rows: None) -> Manifest:
    """An earlier backup at the path stays whole until this one is complete."""
    if path.exists() and not _is_backup(path):
        raise Refusal("not_a_backup", f"{path} exists and is not a backup, so it was left alone.", status=409)
    if not sealing.key_fits():
        raise Refusal("wrong_secret_key", f"No backup was made. {sealing.WRONG_KEY}", status=409)
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(prefix=f".{path.name}.", dir=path.parent, delete=False) as unfinished:
        try:
            with ZipFile(unfinished, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                manifest = _write(archive, progress)
            unfinished.flush()
            os.fsync(unfinished.fileno())
            Path(unfinished.name).replace(path)
        finally:
            Path(unfinished.name).unlink(missing_ok=True)
    return manifest


def write_tables(archive: ZipFile, progress: Progress) -> Manifest:
    """As they were at one moment."""
    leaves = MigrationLoader(connection).graph.leaf_nodes()
    manifest = Manifest(format=1, made_at=clock.now(), migrations=leaves, rows={})
    with snapshot():
        for model in tables.all_in(apps):
            table = model._meta.db_table
            manifest.rows[table] = 0
            with archive.open(f"tables/{table}.jsonl", "w", force_zip64=True) as file:
                for count in tables.dump(model, file):
                    manifest.rows[table] += count
                    progress(count)
    return manifest


def _write(archive: ZipFile, progress: Progress) -> Manifest:
    manifest = write_tables(archive, progress)
    archive.writestr("files/secret_key", settings.SECRET_KEY)
    for name in (".env", FORK_MARKER):
        if (file := settings.WUNDERLAND_HOME / name).is_file():
            archive.writestr(f"files/{name}", file.read_bytes())
    if settings.SOLANA_FEE_KEY:
        archive.writestr("files/fee_key.json", fee_key().to_json())
    elif (unused := settings.WUNDERLAND_HOME / "fee_key.json").is_file():
        archive.writestr("files/fee_key.json", unused.read_bytes())
    archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


def _is_backup(path: Path) -> bool:
    with suppress(OSError, BadZipFile), ZipFile(path) as archive:
        return MANIFEST in archive.namelist()
    return False


@contextmanager
def opened(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    path.stat()
    if not _is_backup(path):
        raise Refusal(
            "not_a_backup", f"{path} is not a backup made by `wunderland backup`, or was cut short."
        )
    newer = Refusal("backup_too_new", f"{path} was made by a newer Wunderland; upgrade this one first.")
    with ZipFile(path) as archive:
        try:
            manifest = Manifest.model_validate_json(archive.read(MANIFEST))
        except ValidationError:
            raise newer from None
        if not set(manifest.migrations) <= set(MigrationLoader(None).graph.nodes):
            raise newer
        yield archive, manifest
