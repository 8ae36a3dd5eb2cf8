"""Studies that the network carries out while it runs, for staff to follow and stop."""

import shutil
import time
from base64 import b64decode
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from tqdm import tqdm

from accounts.access import require_staff
from accounts.models import User
from runtime import jobs, turns
from runtime.llm.base import ModelError
from runtime.refusals import Refusal, one
from runtime.transactions import write
from runtime.validation import clean_number
from society.lab.report.text import as_text
from society.lab.simulation.plan import MAX_HOURS
from society.models import Study

from .experiments import reading
from .experiments import running as experiments
from .experiments.report import in_words
from .forks.forking import fork
from .processes import Watch, Worker
from .reactions import costing, report
from .reactions import running as reactions
from .reactions.texts import Text

Kind, State = Study.Kind, Study.State
MOST_RUNNING = 20
LONGEST_SECONDS = 30 * 86_400


def listed(by: User) -> QuerySet[Study]:
    require_staff(by)
    return Study.objects.all()


def by_id(study_id: int, by: User) -> Study:
    return one(listed(by).filter(pk=study_id), "study")


def folder_of(study: Study) -> Path:
    """A restored world may use an id again, so the time is in the name too."""
    return Path(settings.WUNDERLAND_HOME, "lab", f"{study.pk}-{study.created_at:%Y%m%d-%H%M%S}")


def findings(study: Study) -> dict[str, list[str]]:
    """Sentences, under their headings."""
    results = study.results
    if "differences" in results:
        return {
            f"{arm} against {results['baseline']}": in_words(results, arm) for arm in results["differences"]
        }
    if "texts" in results:
        counts = [
            "{file}: {upvotes} up, {downvotes} down, {replies} replies.".format(**t) for t in results["texts"]
        ]
        return {"Votes": [*counts, *report.against_the_first(results), *filter(None, [results["fault"]])]}
    return {}


def start_experiment(experiment: reading.Experiment, *, by: User) -> Study:
    order = {"plan": experiment.text, "files": experiment.files}
    return _start(by, Kind.EXPERIMENT, ", ".join(experiment.plan.arms), order)


def start_reaction(texts: Sequence[Text], *, by: User, **how: Any) -> Study:
    costing.plan(texts, **how)
    return _start(by, Kind.REACTION, " / ".join(each.title for each in texts), {"texts": texts, "how": how})


def start_fork(*, by: User) -> Study:
    return _start(by, Kind.FORK, "A fork of this world", {})


def start_advance(made: Study, hours: float, *, by: User) -> Study:
    if (made.kind, made.state) != (Kind.FORK, State.DONE):
        raise Refusal("not_a_fork", "Only a finished fork can be moved on.", status=409)
    order = {"fork": made.pk, "hours": clean_number("hours", hours, 0, MAX_HOURS)}
    return _start(by, Kind.ADVANCE, f"{hours:g} more hours of fork {made.pk}", order)


@write()
def _start(by: User, kind: str, title: str, order: dict[str, Any]) -> Study:
    if listed(by).filter(state=State.RUNNING).count() >= MOST_RUNNING:
        raise Refusal("too_many_studies", f"{MOST_RUNNING} studies are waiting; stop some first.", status=409)
    return resume(
        Study.objects.create(owner=by, kind=kind, title=title[:200], order=order, state=State.STOPPED)
    )


@write()
def resume(study: Study) -> Study:
    """An experiment keeps its finished runs, and a fork its hours. A reaction begins again."""
    waiting = {"state": State.RUNNING, "run": F("run") + 1, "note": "Waiting for its turn."}
    resumed = Study.objects.filter(pk=study.pk, state=State.STOPPED).update(**waiting)
    study.refresh_from_db()
    if resumed:
        carry_out.enqueue(study=study.pk, run=study.run)
    return study


@write()
def stop(study: Study) -> Study:
    Study.objects.filter(pk=study.pk, state=State.RUNNING).update(state=State.STOPPED, note="It was stopped.")
    study.refresh_from_db()
    return study


@write()
def remove(study: Study) -> None:
    """With its folder."""
    if Study.objects.filter(pk=study.pk, state=State.RUNNING).exists():
        raise Refusal("study_running", "Stop it first.", status=409)
    transaction.on_commit(partial(shutil.rmtree, folder_of(study), ignore_errors=True))
    study.delete()


@jobs.slow("society.carry_out_study", queue="model", lease_seconds=LONGEST_SECONDS, at_once=1)
def carry_out(*, study: int, run: int) -> jobs.Commit:
    running = Study.objects.filter(pk=study, run=run, state=State.RUNNING)
    if (row := running.first()) is None:
        return lambda: None
    try:
        with turns.aside(uses_database=True):
            outcome = _WORK[row.kind](row, _noting(running))
    except InterruptedError:
        return lambda: None
    except (Refusal, ModelError, OSError) as error:
        return partial(running.update, state=State.STOPPED, note=str(error))
    return partial(running.update, **{"state": State.DONE, "progress": 1, "note": "", **outcome})


def _noting(running: QuerySet[Study]) -> Watch:
    """Stores the progress once a second, and ends the work when the study is stopped."""
    first: list[float] = []
    last = 0.0

    def watch(done: float, words: str) -> None:
        nonlocal last
        if (now := time.monotonic()) - last < 1:
            return
        last, first[:] = now, first or [now, done]
        if done > first[1] + 0.02:
            words += f" · {tqdm.format_interval((now - first[0]) * (1 - done) / (done - first[1]))} left"
        with write():
            if not running.update(progress=done, note=words):
                raise InterruptedError

    return watch


def _experiment(study: Study, watch: Watch) -> dict[str, Any]:
    files, folder = study.order["files"], folder_of(study)
    experiment = reading.read(study.order["plan"].encode(), lambda name: b64decode(files[name]))
    results = experiments.run(experiment, folder, watch)
    page, sheet = ((folder / name).read_text("utf-8") for name in ("report.html", "runs.csv"))
    failed = {"state": State.STOPPED, "note": "Some runs failed. Resume it to try them again."}
    return {"results": results, "report": page, "sheet": sheet, **(failed if results["failed"] else {})}


def _reaction(study: Study, watch: Watch) -> dict[str, Any]:
    showing = costing.plan([Text(*each) for each in study.order["texts"]], **study.order["how"])
    results = reactions.run(showing, None, watch)
    return {
        "results": results,
        "report": report.as_html(results),
        "sheet": report.spreadsheet(results).decode(),
    }


def _fork(study: Study, watch: Watch) -> dict[str, Any]:
    shutil.rmtree(folder_of(study), ignore_errors=True)
    return {"results": fork(folder_of(study), watch).model_dump(exclude={"password"})}


def _advance(study: Study, watch: Watch) -> dict[str, Any]:
    home = folder_of(one(Study.objects.filter(pk=study.order["fork"]), "fork"))
    if not home.is_dir():
        raise Refusal("not_found", f"The fork's folder, {home}, is not on this machine.")
    left, before = study.order["hours"] * (1 - study.progress), study.progress
    with Worker(home) as worker:
        order = {"hours": left, "seed": None}
        figures = worker.do("advance", order, lambda done, words: watch(before + (1 - before) * done, words))
    return {"results": {"folder": str(home), "report": figures, "text": as_text(figures)}}


_WORK = {"experiment": _experiment, "reaction": _reaction, "fork": _fork, "advance": _advance}
