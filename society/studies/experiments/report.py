"""An experiment in plain words and pictures."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

from django.template.loader import render_to_string

from .measures import MEASURES, OVER_TIME
from .reading import Experiment, this_version
from .results import Finished, labels

VERDICTS = {
    "differs": "Differs",
    "may_be_chance": "May be chance",
    "not_seen": "No difference seen",
    "identical": "Identical",
    "too_few_runs": "Too few runs",
}
COLOURS = ("#5c5f68", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


def figure(number: float | None, *, signed: bool = False) -> str:
    if number is None:
        return "–"
    size = abs(number)
    digits = (
        f"{size:,.0f}" if size >= 100 else f"{size:.3g}" if size >= 0.001 else f"{size:.4f}" if size else "0"
    )
    return "−" * (number < 0) + "+" * (signed and number > 0) + digits


def _span(each: dict[str, Any]) -> str:
    return "" if each["low"] is None else f"{figure(each['low'])} to {figure(each['high'])}"


def in_words(summary: dict[str, Any], arm: str) -> list[str]:
    """What differed between an arm and the first, and what did not."""
    differences, said = summary["differences"][arm], []
    named = {
        verdict: [name for name, each in differences.items() if each["verdict"] == verdict]
        for verdict in VERDICTS
    }
    for name in named["differs"]:
        each, base = differences[name], figure(summary["arms"][summary["baseline"]][name]["mean"])
        said.append(
            f"{name} is {'higher' if each['mean'] > 0 else 'lower'} by {figure(abs(each['mean']))}, "
            f"from {base} (95% interval of the difference: {_span(each)})."
        )
    if len(named["too_few_runs"]) == len(differences):
        return ["It takes two finished pairs of runs to say anything."]
    if len(named["identical"]) == len(differences):
        return ["Every measure is the same in every pair of runs."]
    others = {
        "may_be_chance": "These may differ, but among so many measures some would look so by chance: {}.",
        "not_seen": "No difference was seen in {}. One as large as its interval is still possible.",
        "identical": "The same in every pair: {}.",
    }
    return [
        *(said or ["No difference stands out from chance."]),
        *(words.format(", ".join(named[verdict])) for verdict, words in others.items() if named[verdict]),
    ]


def as_html(experiment: Experiment, finished: Finished, summary: dict[str, Any]) -> str:
    plan, names = experiment.plan, labels(finished)
    colours = {arm: COLOURS[place % len(COLOURS)] for place, arm in enumerate(plan.arms)}
    context = {
        "experiment": experiment,
        "version": this_version(),
        "summary": summary,
        "finished": len(finished),
        "colours": colours,
        "comparisons": [
            {
                "arm": arm,
                "words": in_words(summary, arm),
                "rows": list(_rows(summary, arm, names, plan.measures)),
            }
            for arm in summary["differences"]
        ],
        "means": [
            (name, label, [_cell(summary["arms"][arm].get(name)) for arm in plan.arms])
            for name, label in names.items()
        ],
        "courses": [chart for name in OVER_TIME if (chart := _course(name, finished, colours))],
    }
    return render_to_string("lab/experiment_report.html", context)


def _cell(each: dict[str, Any] | None) -> tuple[str, str]:
    return (figure(each["mean"]), _span(each)) if each else ("–", "")


def _rows(
    summary: dict[str, Any], arm: str, names: dict[str, str], first: list[str]
) -> Iterator[dict[str, Any]]:
    """Each interval is drawn to its own scale, with zero in the middle."""
    for name, each in sorted(summary["differences"][arm].items(), key=lambda pair: pair[0] not in first):
        ends = [each["mean"] if each[end] is None else each[end] for end in ("low", "mean", "high")]
        reach = max(map(abs, ends)) or 1
        yield {
            "name": name,
            "label": names[name],
            "base": figure(summary["arms"][summary["baseline"]][name]["mean"]),
            "difference": figure(each["mean"], signed=True),
            "span": _span(each),
            "x": [f"{100 + 92 * end / reach:.1f}" for end in ends],
            "verdict": each["verdict"],
            "said": VERDICTS[each["verdict"]],
            "pairs": each["runs"],
        }


def _course(name: str, finished: Finished, colours: dict[str, str]) -> dict[str, Any] | None:
    """Each arm's mean at each checkpoint."""
    lines: dict[str, list[tuple[float, float]]] = {}
    for arm in colours:
        moments = list(
            zip(*(each["course"] for run, each in finished.items() if run.arm == arm), strict=True)
        )
        for place, moment in enumerate(moments):
            if values := [each[name] for each in moment if each[name] is not None]:
                lines.setdefault(arm, []).append((place / (len(moments) - 1), fmean(values)))
    if not (heights := [y for line in lines.values() for _, y in line]):
        return None
    low, high = min(heights), max(heights)
    drawn = {
        arm: " ".join(f"{50 + 240 * x:.1f},{120 - 110 * (y - low) / (high - low or 1):.1f}" for x, y in line)
        for arm, line in lines.items()
    }
    return {
        "name": name,
        "label": MEASURES[name].replace(" at the end", ""),
        "low": figure(low),
        "high": figure(high),
        "lines": [(colours[arm], points) for arm, points in drawn.items()],
    }
