"""What this machine can carry, and so which model `embedded` means."""

import math
import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from runtime.llm import cache as files

LARGE_MEMORY = 5 * 10**9
LARGE_DISK = 25 * 10**8
MOST_THREADS = 8
"""Beyond this, memory is the limit and more threads only spin."""
GROUPS, OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def _limits(name: str) -> Iterator[list[int]]:
    """The numbers in this file of each control group that holds this process, as in a container."""
    folders = {GROUPS}
    with suppress(OSError):
        own = GROUPS / OWN_GROUPS.read_text().rpartition("::/")[2].strip()
        folders |= {folder for folder in (own, *own.parents) if folder.is_relative_to(GROUPS)}
    for folder in folders:
        with suppress(OSError, ValueError):  # "max" is no limit
            yield [int(word) for word in (folder / name).read_text().split()]


def memory() -> int:
    limits = [*_limits("memory.max"), *_limits("memory/memory.limit_in_bytes")]
    return min([int(psutil.virtual_memory().total), *(limit for (limit,) in limits)])


def cores() -> int:
    """Those that this process may use."""
    quotas = [math.ceil(quota / period) for quota, period in _limits("cpu.max")]
    own = psutil.Process()
    allowed = [len(own.cpu_affinity())] if hasattr(own, "cpu_affinity") else []
    return int(min([psutil.cpu_count() or 1, *quotas, *allowed]))


def threads() -> int:
    return int(min(psutil.cpu_count(logical=False) or 1, MOST_THREADS, cores()))


def free_disk() -> int:
    folder = files.models_folder()
    return shutil.disk_usage(next(each for each in (folder, *folder.parents) if each.exists())).free


@cache
def default_model() -> tuple[str, str]:
    """With the reason. It goes by all the memory, not what is free, so that every start chooses alike."""
    needs = f"{LARGE_MEMORY / 1e9:.0f} GB of memory and {LARGE_DISK / 1e9} GB of disk"
    if (have := memory()) < LARGE_MEMORY:
        lack = f"{have / 1e9:.1f} GB of memory"
    elif (
        not files.on_disk(files.LARGE) and (have := free_disk() + files.bytes_begun(files.LARGE)) < LARGE_DISK
    ):
        lack = f"{have / 1e9:.1f} GB of free disk"
    else:
        return files.LARGE, (
            f"This is the large model, since there is room for it ({needs}). "
            "WUNDERLAND_LLM=embedded:small needs 1.2 GB of memory, and makes much less sense."
        )
    return files.SMALL, (
        f"This is the small model, since there is only {lack}. The large one makes much more sense, "
        f"and needs {needs}; WUNDERLAND_LLM=embedded:large insists on it."
    )
