"""`network.lab`"""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

from runtime.llm.base import ModelError
from runtime.refusals import Refusal
from society import models
from society.studies import background
from society.studies.experiments import reading
from society.studies.experiments import running as experiments
from society.studies.forks.advancing import advance
from society.studies.forks.forking import fork
from society.studies.reactions import costing, texts
from society.studies.reactions import running as reactions
from society.studies.records import Fork, Study

from .caller import Part
from .paging import iterate

Place = str | os.PathLike[str]
Texts = Sequence[Place] | Mapping[str, str]
"""Files, or texts by their names."""


class How(TypedDict, total=False):
    sample: int
    hours: float
    budget: float


def _path(place: Place) -> Path:
    return Path(place).expanduser().absolute()


def _texts(given: Texts) -> list[texts.Text]:
    if isinstance(given, Mapping):
        return [texts.clean(name, body) for name, body in given.items()]
    return [texts.from_path(os.fspath(each)) for each in ([given] if isinstance(given, str) else given)]


class Lab(Part):
    """For staff. The methods that begin with `start` return at once, and are carried out by the network."""

    def experiment(
        self, plan: Place, out: Place, *, jobs: int | None = None, only: str | None = None
    ) -> dict[str, Any]:
        self._caller.require_staff()
        return experiments.run(reading.from_path(_path(plan)), _path(out), jobs=jobs, only=only)

    def fork(self, folder: Place) -> Fork:
        self._caller.require_staff()
        return fork(_path(folder))

    def advance(self, hours: float, *, seed: int | None = None) -> dict[str, Any]:
        """This network, which must be a fork or a simulation."""
        self._caller.require_staff()
        try:
            with self._caller.acting():
                return advance(hours, seed)
        except ModelError as error:
            raise Refusal("no_model", str(error), status=503) from error

    def estimate(self, texts: Texts, **how: Unpack[How]) -> dict[str, Any]:
        """The most that `react` would cost."""
        self._caller.require_staff()
        return costing.plan(_texts(texts), **how).cost

    def react(self, texts: Texts, *, out: Place | None = None, **how: Unpack[How]) -> dict[str, Any]:
        self._caller.require_staff()
        return reactions.run(costing.plan(_texts(texts), **how), _path(out) if out else None)

    def start_experiment(self, plan: Place) -> Study:
        return Study.of(background.start_experiment(reading.from_path(_path(plan)), by=self._caller.user))

    def start_reaction(self, texts: Texts, **how: Unpack[How]) -> Study:
        return Study.of(background.start_reaction(_texts(texts), by=self._caller.user, **how))

    def start_fork(self) -> Study:
        return Study.of(background.start_fork(by=self._caller.user))

    def start_advance(self, fork: Study | int, hours: float) -> Study:
        return Study.of(background.start_advance(self._row(fork), hours, by=self._caller.user))

    def all(self) -> Iterator[Study]:
        return iterate(background.listed(self._caller.user), Study.of)

    def get(self, study: Study | int) -> Study:
        return Study.of(self._row(study))

    def stop(self, study: Study | int) -> Study:
        return Study.of(background.stop(self._row(study)))

    def resume(self, study: Study | int) -> Study:
        return Study.of(background.resume(self._row(study)))

    def remove(self, study: Study | int) -> None:
        background.remove(self._row(study))

    def _row(self, study: Study | int) -> models.Study:
        return background.by_id(study if isinstance(study, int) else study.id, self._caller.user)
