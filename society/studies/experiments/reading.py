"""From a plan's file to an experiment that can be run, or to a sentence that names what is wrong."""

import json
import tomllib
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from citizens.personas.reading import read_personas
from citizens.personas.refusals import MAX_BYTES as MAX_PERSONA_BYTES
from citizens.personas.scales import SCALES, scale_of
from runtime.decoding import decode
from runtime.llm import current
from runtime.refusals import Refusal
from runtime.validation import not_one_of
from society.studies.processes import ROOT, Order

from .plan import Plan, Population

MAX_BYTES = 2**20
_ENGINE = ("society", "moderation", "feed", "enclaves", "citizens", "runtime")


class Run(NamedTuple):
    arm: str
    number: int


@cache
def this_version() -> str:
    """With a hash of the code, since runs by different code cannot be compared."""
    files = sorted(path for package in _ENGINE for path in (ROOT / package).rglob("*.py"))
    code = "".join(path.read_text("utf-8") for path in files)
    return f"{version('wunderland')}+{sha256(code.encode()).hexdigest()[:12]}"


@dataclass(frozen=True)
class Experiment:
    text: str
    plan: Plan
    files: dict[str, str]
    """The persona files that it names, in Base64."""
    model: str

    @cached_property
    def fingerprint(self) -> str:
        """Comments and layout do not count, but which arm is first does."""
        said = [self.plan.model_dump(), [*self.plan.arms], self.files, self.model]
        return sha256(json.dumps(said, sort_keys=True).encode()).hexdigest()

    @property
    def runs(self) -> list[Run]:
        """Pair by pair, so that a stopped experiment has as many pairs as it could."""
        return [Run(arm, number) for number in range(1, self.plan.runs + 1) for arm in self.plan.arms]

    def order(self, run: Run) -> Order:
        trial = self.plan.trial(run.arm)
        return {
            "trial": trial.model_dump(),
            "seed": self.plan.seed_of(*run),
            "personas": self.files.get(trial.population.file or "", ""),
            "needs": [this_version(), self.model],
        }


def from_path(path: Path) -> Experiment:
    def beside(name: str) -> bytes:
        if not (file := path.parent / Path(name).expanduser()).is_file():
            near = [each.name for each in file.parent.glob("*.*") if each != path]
            raise Refusal("bad_plan", not_one_of(name, near, "file"))
        with file.open("rb") as stream:
            return stream.read(MAX_PERSONA_BYTES + 1)

    with path.open("rb") as stream:
        return read(stream.read(MAX_BYTES + 1), beside)


def read(data: bytes, file_named: Callable[[str], bytes]) -> Experiment:
    if len(data) > MAX_BYTES:
        raise _refused(f"it is larger than {MAX_BYTES >> 20} MB.")
    text = decode(data).text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        plan = Plan.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise _refused(_problem(error)) from None
    except (ValueError, RecursionError) as error:
        raise _refused(f"it is not TOML: {error}.") from None
    populations = [plan.trial(arm).population for arm in plan.arms]
    files = {each.file: _personas(each, file_named) for each in populations if each.file}
    model = current.model() if plan.words else None
    if plan.words and not model:
        raise _refused("it has words, but WUNDERLAND_LLM is none. Name a model, or set words = false.")
    return Experiment(text, plan, files, model.name if model else "none")


def _personas(population: Population, file_named: Callable[[str], bytes]) -> str:
    if population.scale and population.scale not in SCALES:
        raise _refused(f"population.scale: {not_one_of(population.scale, SCALES, 'scale')}")
    try:
        personas = read_personas(data := file_named(population.file or "")).personas
        if not population.scale:
            scale_of(personas)
    except Refusal as refusal:
        raise _refused(f"population.file: {refusal.message}") from None
    return b64encode(data).decode()


def _problem(error: ValidationError) -> str:
    fault = error.errors()[0]
    place = "".join(f"[{each + 1}]" if isinstance(each, int) else f".{each}" for each in fault["loc"])
    if fault["type"] == "value_error":
        said = str(fault["ctx"]["error"])
    elif fault["type"] == "missing":
        said = "this is missing."
    else:
        wanted = "a table" if fault["type"] in ("model_type", "dict_type") else ""
        should = f"give {wanted}" if wanted else fault["msg"].replace("Input should be", "give")
        said = f"{should}, not {fault['input']!r:.40}."
    return f"{place[1:]}: {said}" if place else said


def _refused(problem: str) -> Refusal:
    return Refusal("bad_plan", f"The plan cannot be run: {problem}")
