"""From the runs' figures to each arm's, and to the differences from the first."""

from collections.abc import Mapping
from typing import Any

from .measures import MEASURES
from .reading import Experiment, Run
from .statistics import ALPHA, holm, interval, p_value

Finished = Mapping[Run, dict[str, Any]]


def labels(finished: Finished) -> dict[str, str]:
    """The measures that any run could take, each with its meaning."""
    known, taken = dict(MEASURES), set()
    for result in finished.values():
        known |= result["labels"]
        taken |= {name for name, value in result["measures"].items() if value is not None}
    return {name: label for name, label in known.items() if name in taken}


def summarise(experiment: Experiment, finished: Finished, failed: Mapping[Run, str]) -> dict[str, Any]:
    plan, names = experiment.plan, labels(finished)
    baseline, *others = plan.arms

    def values(arm: str, name: str) -> dict[int, float]:
        found = ((run.number, each["measures"].get(name)) for run, each in finished.items() if run.arm == arm)
        return {number: value for number, value in found if value is not None}

    def differences(arm: str, name: str) -> list[float]:
        base = values(baseline, name)
        return [round(value - base[n], 10) for n, value in values(arm, name).items() if n in base]

    compared = {
        arm: {
            name: interval(gaps) | {"p": p_value(gaps)} for name in names if (gaps := differences(arm, name))
        }
        for arm in others
    }
    tested = [
        each for arm in compared.values() for name, each in arm.items() if name in (plan.measures or names)
    ]
    for each, adjusted in zip(tested, holm([each["p"] for each in tested]), strict=True):
        each["p_adjusted"] = adjusted
    for arm in compared.values():
        for each in arm.values():
            each["verdict"] = _verdict(each)
    return {
        "arms": {
            arm: {name: interval([*own.values()]) for name in names if (own := values(arm, name))}
            for arm in plan.arms
        },
        "differences": compared,
        "baseline": baseline,
        "tested": len(tested),
        "failed": [{"arm": run.arm, "run": run.number, "error": failed[run]} for run in sorted(failed)],
        "missing": sum(run not in finished for run in experiment.runs),
    }


def _verdict(difference: dict[str, Any]) -> str:
    if difference["low"] is None:
        return "too_few_runs"
    if difference["low"] == difference["high"] == 0:
        return "identical"
    if difference.get("p_adjusted", 1) < ALPHA:
        return "differs"
    return "not_seen" if difference["low"] <= 0 <= difference["high"] else "may_be_chance"
