"""Running what an experiment's folder lacks."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings

from runtime.llm import current, machine, prices
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.validation import InvalidField, not_one_of
from society.studies.processes import Watch, Worker, unwatched

from . import cluster, lanes
from .folder import Folder
from .reading import Experiment, Run


def cost(experiment: Experiment) -> str:
    """In a sentence."""
    plan, runs = experiment.plan, len(experiment.runs)
    size = f"{runs:,} run{'s' * (runs > 1)} of {plan.hours:g} hour{'s' * (plan.hours != 1)}"
    if not plan.words:
        return f"{size}, without words: no model is called."
    model = current.named(experiment.model)
    if model.free:
        return f"{size}, with {model.name}, which is free but slow; words = false is far quicker."
    budget = "daily_budget" if prices.tariff(model, None) else "daily_token_limit"
    most = plan.runs * sum(
        plan.trial(arm).settings.get(budget, int(getattr(Network(), budget))) for arm in plan.arms
    )
    amount = f"${most:,.2f}" if budget == "daily_budget" else f"{most:,} tokens"
    return f"{size}, with {model.name}. Each has its own {budget}: at most {amount} a day in all."


def run(
    experiment: Experiment,
    out: Path,
    watch: Watch = unwatched,
    *,
    jobs: int | None = None,
    only: str | None = None,
    local: bool = False,
) -> dict[str, Any]:
    """Returns what results.json holds. A run that failed is under `failed`, and is tried again next time."""
    if only is not None and only not in experiment.plan.arms:
        raise InvalidField("only", not_one_of(only, experiment.plan.arms, "arm"))
    if jobs is not None and jobs < 1:
        raise InvalidField("jobs", "give a number from 1 up.")
    (folder := Folder(out, experiment)).require_ours()
    _try_the_personas(experiment)
    with folder.claimed():
        wanted, finished = [run for run in experiment.runs if only in (None, run.arm)], folder.finished()
        orders = {
            run: experiment.order(run) | {"folder": str(folder.world_of(run))}
            for run in wanted
            if run not in finished
        }
        progress, failed = {run: float(run in finished) for run in wanted}, dict[Run, str]()
        coming = (
            cluster.run_anywhere(orders)
            if settings.REDIS_URL and not local
            else lanes.run_here(orders, jobs or _jobs_for(experiment), words=experiment.plan.words)
        )
        ended = len(wanted) - len(orders)
        try:
            with closing(coming):
                for news in coming:
                    if news.run:
                        progress[news.run], ended = news.done, ended + news.is_final
                        if news.result is not None:
                            folder.keep(news.run, news.result)
                        elif news.error:
                            failed[news.run] = news.error
                    counted = f"{ended} of {len(wanted)} runs" + f", {len(failed)} failed" * bool(failed)
                    watch(sum(progress.values()) / len(wanted), news.note or counted)
        finally:
            summary = folder.report(failed)
    return summary


def _jobs_for(experiment: Experiment) -> int:
    """An embedded model uses every core by itself, and gigabytes for each copy."""
    return 1 if experiment.model.startswith("embedded:") else machine.cores()


def _try_the_personas(experiment: Experiment) -> None:
    """Only an import finds every fault in a file, so each is imported once before any run."""
    populations = {arm: experiment.plan.trial(arm).population for arm in experiment.plan.arms}
    if not (arms := {(each.file, each.scale): arm for arm, each in populations.items() if each.file}):
        return
    with TemporaryDirectory(prefix="wunderland-run-") as home, Worker(Path(home), words=False) as worker:
        for arm in arms.values():
            order = experiment.order(Run(arm, 1)) | {"folder": str(Path(home, "run"))}
            order["trial"] = {"hours": 0, "words": False, "population": order["trial"]["population"]}
            order["needs"][1] = "none"
            try:
                worker.do("trial", order)
            except Refusal as refusal:
                message = f"The plan cannot be run: population.file: {refusal.message}"
                raise Refusal("bad_plan", message) from None
