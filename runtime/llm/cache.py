"""From what follows `embedded:` to a GGUF file, downloaded or converted once into the user's cache."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from runtime.llm.base import ModelError, Progress

LARGE = "HuggingFaceTB/SmolLM3-3B"
SMALL = "HuggingFaceTB/SmolLM2-360M-Instruct"
READY_MADE = {LARGE: ("ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf")}
"""A third of the download. Where a mirror lacks it, the publisher's own weights are converted."""
FORMAT = "gguf-1"
"""Part of every folder's name. Change it when conversion changes, and models are converted afresh."""
PREFERRED = ("q4_k_m", "q4_0", "q5_k_m", "q8_0", "")
_LATER_PART = re.compile(r"-(?!00001)\d{5}(-of-\d{5}\.gguf)$")


def models_folder() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache.absolute() / "wunderland" / "models"


def on_disk(source: str) -> Path | None:
    """The model's file, if nothing has to be done first."""
    place = Path(source).expanduser()
    if place.is_file():
        return place
    if own := _best([path.name for path in place.glob("*.gguf")]):
        return place / own
    return min(_folder(source).glob("*.gguf"), default=None)


def bytes_begun(source: str) -> int:
    return sum(path.stat().st_size for path in _workshop(source).glob("*"))


def model_file(source: str, progress: Progress) -> Path:
    """It appears whole or not at all, and work that was cut off is continued."""
    from runtime.llm.hub import disk_error  # imported late, for its memory

    try:
        if not (found := on_disk(source)):
            models_folder().mkdir(parents=True, exist_ok=True)
            with _lock(_folder(source), progress):
                found = on_disk(source) or _make(source, progress)
    except OSError as error:
        raise disk_error(error) from error
    return found


def _make(source: str, progress: Progress) -> Path:
    workshop = _workshop(source)
    workshop.mkdir(exist_ok=True)
    files = _fetch(source, workshop, progress)
    for file in files:
        if file.parent != workshop:  # the hub's cache had it
            (workshop / file.name).unlink(missing_ok=True)
            (workshop / file.name).symlink_to(file)
    for leftover in {*workshop.iterdir()} - {workshop / file.name for file in files}:
        leftover.unlink()
    shutil.rmtree(_folder(source), ignore_errors=True)
    workshop.rename(_folder(source))
    shutil.rmtree(_folder(source, "int8-1"), ignore_errors=True)  # the same weights, for another runtime
    return _folder(source) / files[0].name


def _fetch(source: str, workshop: Path, progress: Progress) -> list[Path]:
    from runtime.llm import checkpoint, hub

    if (folder := Path(source).expanduser()).is_dir():
        found = checkpoint.examine(source, find := partial(_file_in, folder))
        weights = list(map(find, found.weights))
    elif source.lower().endswith(".gguf"):
        owner, repo, name = [*source.split("/", 2), "", ""][:3]
        if not name or not owner[:1].isalnum():
            raise ModelError(f"There is no file {source}; correct the path in WUNDERLAND_LLM.")
        return hub.download(f"{owner}/{repo}", _parts(name), workshop, progress)
    else:
        if source in READY_MADE:
            with suppress(hub.MissingFile):
                return hub.download(READY_MADE[source][0], READY_MADE[source][1:], workshop, progress)
        if "gguf" in source.lower() and (best := _best(hub.names_in(source))):
            return hub.download(source, _parts(best), workshop, progress)
        fetch = partial(hub.hub_file, source, progress=progress, label="the model")
        found = checkpoint.examine(
            source, fetch, in_one_file=bool(hub.cached(source, checkpoint.SINGLE_FILE))
        )
        weights = hub.download(source, found.weights, workshop, progress)
    (template := workshop / "template").write_text(found.template, "utf-8")
    return [
        _convert(
            source, workshop / "model.gguf", [template, found.config, found.tokenizer, *weights], progress
        )
    ]


def _file_in(folder: Path, name: str) -> Path:
    from runtime.llm.hub import MissingFile

    if not (folder / name).is_file():
        raise MissingFile(f"The folder {folder} has no {name} and no GGUF, so it cannot be used as a model.")
    return folder / name


def _best(names: list[str]) -> str:
    """Of the GGUF files of one model, a size that suits a CPU. `mmproj` files are for pictures."""
    models = sorted(
        n for n in names if n.endswith(".gguf") and "mmproj" not in n and not _LATER_PART.search(n)
    )
    return next((name for size in PREFERRED for name in models if size in name.lower()), "")


def _parts(first: str) -> list[str]:
    if split := re.fullmatch(r"(.*)-00001-of-(\d{5})\.gguf", first):
        return [f"{split[1]}-{n:05}-of-{split[2]}.gguf" for n in range(1, int(split[2]) + 1)]
    return [first]


def _folder(source: str, form: str = FORMAT) -> Path:
    """A local folder is known by its files too, so replacing them converts it again."""
    identity, name = source, Path(source).name
    if (folder := Path(source).expanduser().resolve()).is_dir():
        files = sorted(path for path in folder.iterdir() if path.suffix in (".json", ".safetensors"))
        identity = repr([(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files])
        name = folder.name
    readable = re.sub(r"[^\w.-]", "-", name)[:60]
    return models_folder() / f"{readable}-{form}-{hashlib.sha256(identity.encode()).hexdigest()[:10]}"


def _workshop(source: str) -> Path:
    return Path(f"{_folder(source)}.partial")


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


def _convert(source: str, output: Path, files: list[Path], progress: Progress) -> Path:
    """In a child process, so that the memory it takes goes back to the system."""
    from runtime.llm.meter import Meter

    progress("Converting the model, which is needed only once.")
    command = [
        sys.executable,
        "-m",
        "runtime.llm.conversion",
        *(str(each.absolute()) for each in (output, *files)),
    ]
    pipe, root, meter, done = subprocess.PIPE, Path(__file__).parents[2], None, 0
    with subprocess.Popen(command, cwd=root, stdout=pipe, stderr=subprocess.STDOUT, text=True) as child:
        last = ""
        for last in child.stdout or ():
            if step := re.fullmatch(r"(\d+) of (\d+)\n", last):
                meter = (
                    meter if meter is not None else Meter("Converting the model", int(step[2]), 0, progress)
                )
                meter.update(int(step[1]) - done)
                done = int(step[1])
    if meter is not None:
        meter.close()
    if child.returncode == 0:
        return output
    if last.strip().isdigit():
        raise OSError(int(last), os.strerror(int(last)), str(output.parent))
    if child.returncode < 0:
        raise ModelError("The model's conversion was stopped, perhaps for lack of memory.", retry=True)
    shutil.rmtree(output.parent)
    raise ModelError(f"{source} could not be converted ({last.strip()}); fetch it again, or name a GGUF.")
