"""Fetch model files from the Hugging Face hub into its usual cache."""

import errno
import sys
import time
from pathlib import Path
from typing import Any

from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from runtime.llm.base import ModelError, Progress

SECONDS_BETWEEN_REPORTS = 1.0
LARGE_FILE_BYTES = 10_000_000
"""Smaller files arrive without a progress report."""


class MissingFile(ModelError):
    """The repository exists, but the file is not in it."""


def hub_file(repo: str, filename: str, progress: Progress, *, label: str) -> Path:
    """The file's place on disk. The network is used only if it is not there yet."""
    try:
        cached = try_to_load_from_cache(repo, filename)
        if isinstance(cached, str):
            return Path(cached)
        return Path(hf_hub_download(repo, filename, tqdm_class=_reporting_bar(label, progress)))
    except Exception as error:  # the hub lets the errors of its several transports through
        raise _explained(error, repo, filename) from error


def disk_error(error: OSError) -> ModelError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return ModelError("The disk is too full to store the model; free some space and start again.")
    return ModelError(f"The model cannot be stored in {error.filename or 'the cache'}: {error.strerror}.")


def _explained(error: Exception, repo: str, filename: str) -> ModelError:
    # When the hub refuses a file, the library reports a cache miss and gives the refusal as its cause.
    cause = error.__cause__ if isinstance(error, errors.LocalEntryNotFoundError) else error
    if isinstance(cause, errors.RemoteEntryNotFoundError):
        return MissingFile(f"The model {repo} has no {filename}, so it cannot be used.")
    if isinstance(cause, errors.HFValidationError):
        return ModelError(f"{repo!r} is neither a folder nor the name of a model on the Hugging Face hub.")
    if isinstance(cause, errors.HfHubHTTPError) and cause.response.status_code in (401, 403, 404):
        return ModelError(f"The Hugging Face hub has no model named {repo} that is open to you.")
    if isinstance(cause, OSError) and cause.errno and not isinstance(cause, ConnectionError | TimeoutError):
        return disk_error(cause)
    return ModelError(f"The Hugging Face hub could not be reached to download {repo}.", retry=True)


def _reporting_bar(label: str, progress: Progress) -> type[Any]:
    """A bar for a terminal, a line every tenth of the way for a log, and sentences for `progress`."""

    class ReportingBar(tqdm):  # type: ignore[type-arg,unused-ignore]
        monitor_interval = 0  # tqdm's watcher thread would outlive the download

        def __init__(self, *, total: int | None = None, initial: int = 0, **_: Any) -> None:
            self._size = total if total and total >= LARGE_FILE_BYTES else 0
            self._received = initial
            self._logged_tenth = -1
            self._next_report = 0.0
            super().__init__(
                desc=f"Downloading {label}",
                total=total,
                initial=initial,
                unit="B",
                unit_scale=True,
                disable=not (self._size and sys.stderr.isatty()),
            )

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            self._received += int(n or 0)
            if not self._size:
                return
            percent = min(100, 100 * self._received // self._size)
            sentence = f"Downloading {label}: {percent}% of {self._size / 1e6:,.0f} MB."
            if self.disable and percent // 10 > self._logged_tenth:
                self._logged_tenth = percent // 10
                sys.stderr.write(f"{sentence}\n")
            if time.monotonic() >= self._next_report:
                self._next_report = time.monotonic() + SECONDS_BETWEEN_REPORTS
                progress(sentence)

    return ReportingBar
