"""Whether an experiment's intervals cover zero as often as they claim, and find what was planted.

python -m benchmarks.intervals [--trials 100] [--runs 3]

One experiment with independent seeds is cut into many small ones.
"""

import argparse
import csv
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from society import open_network
from society.studies.experiments.statistics import interval

PLAN = """
hours = 0.25
runs = {}
words = false
paired = false
population = {{ citizens = 10 }}
debates = [{{ claim = "Cities should ban cars from their centres." }}]
[arms.control]
[arms.same]
[arms.planted]
settings = {{ pace_seconds = 60 }}
"""
MEASURES = ("polarisation", "mean_stance", "mean_valence", "votes", "posts")


def excluding_zero(rows: list[dict], arm: str, measure: str, runs: int) -> int:
    control, other = (
        [float(row[measure]) for row in rows if row["arm"] == each] for each in ("control", arm)
    )
    gaps = [one - base for one, base in zip(other, control, strict=True)]
    found = (interval(gaps[start : start + runs]) for start in range(0, len(gaps), runs))
    return sum(not each["low"] <= 0 <= each["high"] for each in found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--runs", type=int, default=3, help="for each arm of a trial")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        (plan := Path(folder, "plan.toml")).write_text(PLAN.format(options.trials * options.runs))
        open_network(Path(folder, "home"), founders=False).lab.experiment(plan, Path(folder, "out"))
        rows = list(csv.DictReader(Path(folder, "out/runs.csv").read_text("utf-8-sig").splitlines()))
    covered = {each: options.trials - excluding_zero(rows, "same", each, options.runs) for each in MEASURES}
    found = excluding_zero(rows, "planted", "votes", options.runs)
    json.dump({"trials": options.trials, "covered_zero": covered, "found_more_votes": found}, sys.stdout)


if __name__ == "__main__":
    main()
