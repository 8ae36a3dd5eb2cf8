"""How well citizens' traits are recovered from their answers to a personality inventory.

    python -m benchmarks.traits ITEMS.csv [--citizens 20] [--each 1] [--skip 0] [--seed 1]

The file has the columns `text`, `dimension`, `facet` and `keyed` (+ or -), as for the IPIP-HEXACO.
It uses the model that WUNDERLAND_LLM names.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import correlation, fmean
from tempfile import TemporaryDirectory


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("items", type=Path)
    parser.add_argument("--citizens", default="20")
    parser.add_argument("--each", type=int, default=1, help="items of each facet and key")
    parser.add_argument("--skip", type=int, default=0, help="of those, before the ones used")
    parser.add_argument("--seed", default="1")
    options = parser.parse_args()
    kinds = defaultdict(list)
    for row in csv.DictReader(options.items.read_text("utf-8").splitlines()):
        kinds[row["facet"], row["keyed"]].append(row)
    items = {r["text"]: r for rows in kinds.values() for r in rows[options.skip :][: options.each]}
    with TemporaryDirectory() as home:

        def wunderland(*words: str, **env: str) -> dict:
            command = [sys.executable, "manage.py", *words, "--json"]
            env = {**os.environ, "WUNDERLAND_HOME": home, "WUNDERLAND_NEWS": "off", **env}
            return json.loads(subprocess.run(command, env=env, stdout=subprocess.PIPE, check=True).stdout)

        population = "--citizens", options.citizens, "--seed", options.seed
        wunderland("simulate", "--hours", "0", *population, WUNDERLAND_LLM="none")
        Path(home, "items.csv").write_text("\n".join(["text", *items]), "utf-8")
        wunderland("ask", "--file", f"{home}/items.csv", "--scale", "1", "5", "--out", f"{home}/out.csv")
        answers = list(csv.DictReader(Path(home, "out.csv").read_text("utf-8-sig").splitlines()))
    scores, truth = defaultdict(lambda: defaultdict(list)), defaultdict(dict)
    for answer in filter(lambda each: each["value"], answers):
        item, value = items[answer["question"]], float(answer["value"])
        scores[item["dimension"]][answer["citizen"]].append(value if item["keyed"] == "+" else 6 - value)
        truth[item["dimension"]][answer["citizen"]] = float(answer[item["dimension"]])
    found = {
        trait: round(correlation([*map(fmean, given.values())], [*truth[trait].values()]), 2)
        for trait, given in scores.items()
    }
    unread = sum(not each["value"] for each in answers)
    json.dump({"items": len(items), "unread": unread, "mean": fmean(found.values()), **found}, sys.stdout)


if __name__ == "__main__":
    main()
