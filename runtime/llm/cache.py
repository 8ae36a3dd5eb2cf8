"""Keep converted models in the user's cache, each converted once."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from runtime.llm.base import ModelError, Progress
from runtime.llm.checkpoint import checkpoint_files, local_folder
from runtime.llm.hub import disk_error

FORMAT = "int8-1"
"""Part of every folder's name. Change it when conversion changes, and models are converted afresh."""


def models_folder() -> Path:
    return (
        Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "wunderland" / "models"
    )


def is_converted(source: str) -> bool:
    return (models_folder() / _folder_name(source)).is_dir()


def converted_model(source: str, progress: Progress) -> Path:
    """The folder of the converted model. It appears whole or not at all."""
    try:
        target = models_folder() / _folder_name(source)
        if not target.is_dir():
            target.parent.mkdir(parents=True, exist_ok=True)
            with _lock(target, progress):
                if not target.is_dir():
                    files = checkpoint_files(source, progress)
                    progress("Converting the model, which is needed only once.")
                    _convert(source, files, target)
    except OSError as error:
        raise disk_error(error) from error
    return target


def _folder_name(source: str) -> str:
    """A local folder is known by its files too, so replacing them converts it again."""
    identity = source
    if folder := local_folder(source):
        files = sorted(path for path in folder.iterdir() if path.suffix in (".json", ".safetensors"))
        identity = repr([(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files])
    readable = re.sub(r"[^\w.-]", "-", (folder or Path(source)).name)[:60]
    return f"{readable}-{FORMAT}-{hashlib.sha256(identity.encode()).hexdigest()[:10]}"


@contextmanager
def _lock(target: Path, progress: Progress) -> Iterator[None]:
    lock = FileLock(f"{target}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress("Waiting for another process that is preparing the model.")
        lock.acquire(poll_interval=0.5)
    try:
        yield
    finally:
        lock.release()


def _convert(source: str, files: list[Path], target: Path) -> None:
    """Convert in a child process, so that the memory it takes goes back to the system."""
    prefix = f"{target.name}.partial-"
    for abandoned in target.parent.glob(f"{prefix}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=prefix, dir=target.parent) as scratch:
        output = Path(scratch) / "model"
        child = subprocess.run(
            [sys.executable, "-m", "runtime.llm.conversion", output, *(path.absolute() for path in files)],
            cwd=Path(__file__).parents[2],
            capture_output=True,
            text=True,
        )
        if child.returncode == 0:
            output.rename(target)
        elif child.stdout.strip().isdigit():
            number = int(child.stdout)
            raise OSError(number, os.strerror(number), str(target.parent))
        else:
            lines = child.stderr.strip().splitlines()
            cause = (
                lines[-1].rstrip(".") if lines else "the conversion was stopped, perhaps for lack of memory"
            )
            raise ModelError(f"{source} could not be converted: {cause}.")
