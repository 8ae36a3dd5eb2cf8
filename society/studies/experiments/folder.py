"""An experiment's folder: what it is of, which runs are done, and the files that report them."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from runtime.refusals import Refusal
from runtime.spreadsheets import as_csv
from society.studies.worlds import require_empty

from . import report, results
from .reading import Experiment, Run, this_version

RECORD = "plan.json"


class Folder:
    def __init__(self, path: Path, experiment: Experiment) -> None:
        self.path, self.experiment = path, experiment

    def require_ours(self) -> None:
        """Or empty."""
        found: dict[str, Any] = {}
        with suppress(OSError, ValueError, TypeError):
            found = dict(json.loads((self.path / RECORD).read_bytes()))
        if "fingerprint" not in found:
            require_empty(self.path)
        elif found["fingerprint"] != self.experiment.fingerprint:
            raise self._taken("another plan, or another model")
        elif found["version"] != this_version():
            raise self._taken(f"another version of Wunderland, {found['version']}")

    def _taken(self, what: str) -> Refusal:
        message = f"{self.path} holds the results of {what}, so it was left alone; give a new folder."
        return Refusal("other_plan", message, status=409)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        self.require_ours()
        self.path.mkdir(parents=True, exist_ok=True)
        plan, lock = self.experiment.plan, FileLock(self.path / ".lock", timeout=0)
        if not (self.path / RECORD).exists():
            record = {
                "fingerprint": self.experiment.fingerprint,
                "version": this_version(),
                "model": self.experiment.model,
                "seeds": {arm: [plan.seed_of(arm, n + 1) for n in range(plan.runs)] for arm in plan.arms},
                "plan": plan.model_dump(),
            }
            _put(self.path / RECORD, _json(record))
        try:
            lock.acquire()
        except Timeout:
            raise Refusal("folder_in_use", f"An experiment is running in {self.path}.", status=409) from None
        try:
            _put(self.path / "plan.toml", self.experiment.text.encode())
            yield
        finally:
            lock.release()

    def world_of(self, run: Run) -> Path:
        return self.path / "runs" / run.arm / str(run.number)

    def keep(self, run: Run, result: dict[str, Any]) -> None:
        _put(self.world_of(run) / "result.json", _json(result))

    def finished(self) -> dict[Run, dict[str, Any]]:
        """Arm by arm. One whose file is damaged is run again."""
        found, arms = {}, [*self.experiment.plan.arms]
        for run in sorted(self.experiment.runs, key=lambda run: arms.index(run.arm)):
            with suppress(FileNotFoundError, ValueError):
                found[run] = json.loads((self.world_of(run) / "result.json").read_bytes())
        return found

    def report(self, failed: Mapping[Run, str]) -> dict[str, Any]:
        finished = self.finished()
        summary, names = results.summarise(self.experiment, finished, failed), results.labels(finished)
        rows = ([*run, *map(each["measures"].get, names)] for run, each in finished.items())
        _put(self.path / "runs.csv", as_csv(["arm", "run", *names], rows, "utf-8"))
        if answers := [[*run, *answer] for run, each in finished.items() for answer in each["answers"]]:
            header = ["arm", "run", "at_hours", "citizen", "question", "value", "text"]
            _put(self.path / "answers.csv", as_csv(header, answers))
        _put(self.path / "results.json", _json(summary))
        _put(self.path / "report.html", report.as_html(self.experiment, finished, summary).encode())
        return summary


def _json(data: object) -> bytes:
    return json.dumps(data, indent=1).encode()


def _put(path: Path, content: bytes) -> None:
    """Whole, or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (unfinished := path.with_suffix(".part")).write_bytes(content)
    unfinished.replace(path)
