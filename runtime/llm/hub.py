"""Fetching model files from the Hugging Face hub."""

import errno
import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import errors
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

from runtime.llm.base import ModelError, Progress
from runtime.llm.meter import Meter, in_bytes


class MissingFile(ModelError):
    """The hub, or a mirror of it, does not offer this file."""


def hub_file(repo: str, filename: str, progress: Progress, *, label: str) -> Path:
    """A small file, in the hub's usual cache. The network is used only if it is not there yet."""

    class Bar(Meter):
        def __init__(self, *, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(f"Downloading {label}", total or 0, initial, progress)

    with _explained(repo, filename):
        return cached(repo, filename) or Path(hub.hf_hub_download(repo, filename, tqdm_class=Bar))


def names_in(repo: str) -> list[str]:
    with _explained(repo, "files"):
        return hub.list_repo_files(repo)


def download(repo: str, names: Sequence[str], folder: Path, progress: Progress) -> list[Path]:
    """Large files, into `folder` unless the hub's cache has them.

    The hub's own client starts a file afresh after a stop, and this continues it.
    """
    with _explained(repo, names[0]):
        places = {name: cached(repo, name) or folder / Path(name).name for name in names}
        urls = {name: hub.hf_hub_url(repo, name) for name, place in places.items() if not place.exists()}
        facts = {name: hub.get_hf_file_metadata(url) for name, url in urls.items()}
        # Named by its content, so that the parts of two versions are never joined.
        parts = {name: folder / f"{_digest(str(each.etag))}.part" for name, each in facts.items()}
        total = sum(each.size or 0 for each in facts.values())
        received = sum(part.stat().st_size for part in parts.values() if part.exists())
        require_room(folder, total - received)
        with Meter("Downloading the model", total, received, progress) as meter:
            for name, part in parts.items():
                _continue(urls[name], part, facts[name].size or 0, meter)
                _require_whole(part, facts[name].size, facts[name].etag or "")
                part.rename(places[name])
    return list(places.values())


def cached(repo: str, filename: str) -> Path | None:
    with _explained(repo, filename):
        found = hub.try_to_load_from_cache(repo, filename)
    return Path(found) if isinstance(found, str) else None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _continue(url: str, part: Path, size: int, meter: Meter) -> None:
    with part.open("ab") as file:
        if 0 < size <= file.tell():
            return
        headers = build_hf_headers() | {"Range": f"bytes={file.tell()}-", "Accept-Encoding": "identity"}
        patience = max(30, hub.constants.HF_HUB_DOWNLOAD_TIMEOUT)
        with hub.get_session().stream("GET", url, headers=headers, timeout=patience) as reply:
            hf_raise_for_status(reply)
            if reply.status_code != 206:  # a mirror that sends only whole files
                meter.update(-file.tell())
                file.truncate(0)
            for chunk in reply.iter_bytes():
                meter.update(file.write(chunk))
        file.flush()
        os.fsync(file.fileno())


def _require_whole(part: Path, size: int | None, etag: str) -> None:
    if part.stat().st_size < (size or 0):
        raise ConnectionError
    with part.open("rb") as file:
        # The tag of a large file is its SHA-256.
        damaged = len(etag) == 64 and hashlib.file_digest(file, "sha256").hexdigest() != etag
    if damaged:
        part.unlink()
        raise ModelError("The model arrived damaged, and will be downloaded again.", retry=True)


def require_room(folder: Path, size: int) -> None:
    if (free := shutil.disk_usage(folder).free) < size:
        raise _disk_full(f"{in_bytes(size - free)} more")


def disk_error(error: OSError) -> ModelError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return _disk_full("some space")
    place = error.filename or "the cache"
    return ModelError(f"The model cannot be stored in {place} ({error.strerror}); set XDG_CACHE_HOME.")


def _disk_full(amount: str) -> ModelError:
    return ModelError(f"The disk is too full to store the model; free {amount}, or use embedded:small.")


@contextmanager
def _explained(repo: str, filename: str) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # the hub lets the errors of its several transports through
        raise _explanation(error, repo, filename) from error


def _explanation(error: Exception, repo: str, filename: str) -> ModelError:
    # When the hub refuses a file, the library reports a cache miss and gives the refusal as its cause.
    cause = error.__cause__ if isinstance(error, errors.LocalEntryNotFoundError) else error
    if isinstance(cause, errors.RemoteEntryNotFoundError):
        return MissingFile(f"The model {repo} has no {filename}, so it cannot be used.")
    if isinstance(cause, errors.HFValidationError):
        return ModelError(f"{repo!r} is neither a folder nor the name of a model on the Hugging Face hub.")
    if isinstance(cause, errors.HfHubHTTPError) and cause.response.status_code in (401, 403, 404):
        remedy = "check the name, or set HF_TOKEN"
        return MissingFile(f"The Hugging Face hub has no model named {repo} that is open to you; {remedy}.")
    if isinstance(cause, OSError) and cause.errno and not isinstance(cause, ConnectionError | TimeoutError):
        return disk_error(cause)
    remedy = "check the network, and it will go on by itself"
    return ModelError(f"The Hugging Face hub could not be reached to download {repo}; {remedy}.", retry=True)
