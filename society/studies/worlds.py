"""Many worlds from one, in a worker: each is a data folder that `wunderland` can open."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.db import connection

from runtime import database, meaning
from runtime.isolation import FORK_MARKER
from runtime.llm import current
from runtime.llm.base import LanguageModel, ModelError
from runtime.refusals import Refusal

from .processes import Watch

WORLD = "world.sqlite3"


@contextmanager
def in_a_copy(folder: Path) -> Iterator[None]:
    """Meanwhile, queries go to a copy of this process's world. It replaces whatever is in the folder."""
    connection.close()  # which empties its log into the file
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700, parents=True)
    for name in (WORLD, "secret_key", FORK_MARKER, ".env"):
        with suppress(FileNotFoundError):
            shutil.copy(settings.WUNDERLAND_HOME / name, folder)
    with database.elsewhere(folder / WORLD):
        yield


def loaded_model(watch: Watch) -> LanguageModel:
    """With the embeddings, so that the first world of a process begins as the later ones do."""
    model = current.named(current.network_name())
    model.prepare(lambda sentence: watch(0.0, sentence))
    if meaning.is_wanted():
        with suppress(ModelError):
            meaning.load()
    return model


def require_empty(folder: Path, remedy: str = "give a new one") -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        message = f"{folder} is not an empty folder, so it was left alone; {remedy}."
        raise Refusal("folder_not_empty", message, status=409)
