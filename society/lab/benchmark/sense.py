"""Whether a model's answers make sense: the founders answer set situations, for someone to read blind."""

import json
import re
import time
import tomllib
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from random import Random
from typing import Any

import psutil

from accounts.models import User
from runtime import meaning
from runtime.llm import current
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.spreadsheets import write_csv
from society.roster import founding
from society.writing.rehearsal import rehearse

TRIES = 3
"""As many as a signal's answer gets."""
_SHOWN = ("kind", "text", "citizen", "manner", "answer")


def situations() -> list[dict[str, str]]:
    return list(tomllib.loads(files(__package__).joinpath("situations.toml").read_text("utf-8"))["situation"])


def measure(folder: Path, progress: Callable[[int], object]) -> dict[str, Any]:
    """In an empty world. Adds this model's answers to the folder, and mixes all of them into one sheet."""
    (answers := folder / "answers").mkdir(parents=True, exist_ok=True)
    Network.objects.update(random_seed=0)
    founders = founding.create_founders(admin := User.objects.get(username=founding.ADMIN))
    current.prepare()
    if meaning.is_wanted():
        meaning.load()
    rows, calls, cpu, wall = [], 0, _cpu_seconds(), time.perf_counter()
    for number, asked in enumerate(situations()):
        turns = (founders[(number + step) % len(founders)] for step in (0, 1))
        citizen = next(each for each in turns if each.name != asked.get("author"))
        for _ in range(TRIES):
            calls += 1
            said = rehearse(citizen, asked["text"], by=admin, kind=asked["kind"], author=asked.get("author"))
            if said.text:
                break
        rows.append({**asked, "citizen": citizen.name, "manner": citizen.seed.prompt, "answer": said.text})
        progress(1)
    model, answered = current.network_name(), sum(bool(row["answer"]) for row in rows)
    stored = json.dumps({"model": model, "answers": rows}, ensure_ascii=False, indent=1)
    (answers / (re.sub(r"[^\w.-]+", "-", model)[-100:] + ".json")).write_text(stored, "utf-8")
    _write_sheet(folder)
    return {
        "model": model,
        "situations": len(rows),
        "answered": answered,
        "calls": calls,
        "seconds": round(time.perf_counter() - wall, 1),
        "cpu_seconds": round(_cpu_seconds() - cpu, 1),
        "sheet": str(folder / "sheet.csv"),
    }


def _write_sheet(folder: Path) -> None:
    """The sheet does not say which model wrote a row; the key does."""
    rows = []
    for path in sorted((folder / "answers").glob("*.json")):
        try:
            stored = json.loads(path.read_bytes())
            rows += [
                (stored["model"], row["group"], *(row[name] for name in _SHOWN)) for row in stored["answers"]
            ]
        except (ValueError, KeyError, TypeError) as error:
            raise Refusal("unreadable", f"{path} was not written by this benchmark; move it away.") from error
    Random(0).shuffle(rows)
    numbered = list(enumerate(rows, 1))
    write_csv(
        folder / "sheet.csv", ["row", *_SHOWN, "makes_sense"], [(n, *row[2:], "") for n, row in numbered]
    )
    write_csv(folder / "key.csv", ["row", "model", "group"], [(n, *row[:2]) for n, row in numbered])


def _cpu_seconds() -> float:
    """With an embedded model's own process."""
    own = psutil.Process()
    return float(sum(sum(each.cpu_times()[:2]) for each in (own, *own.children())))
