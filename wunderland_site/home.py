"""The data folder and the secret key in it."""

import os
import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock


def data_folder() -> Path:
    folder = Path(os.environ.get("WUNDERLAND_HOME") or "~/.wunderland").expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot use {folder} as the data folder: {error.strerror}.") from error
    return folder


def secret_key(folder: Path) -> str:
    """Generated on first use, in a file that only its user can read."""
    path = folder / "secret_key"
    try:
        if not path.exists():
            _generate(path)
        key = path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot keep the secret key in {path}: {error.strerror}.") from error
    if not key:
        raise ImproperlyConfigured(
            f"{path} is empty. Put the key back from a backup. If this world is new, delete the file."
        )
    return key


def _generate(path: Path) -> None:
    with FileLock(path.with_suffix(".lock"), mode=0o600):
        if not path.exists():
            fresh = path.with_suffix(".new")
            fresh.touch(mode=0o600)
            fresh.write_text(secrets.token_urlsafe(50))
            fresh.replace(path)
