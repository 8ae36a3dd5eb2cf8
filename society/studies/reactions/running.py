"""Forking the world, and showing each text in a copy of the fork."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from runtime.llm import prices
from runtime.refusals import Refusal
from society.studies.forks.forking import fork
from society.studies.processes import Watch, Worker, unwatched
from society.studies.worlds import require_empty

from . import report
from .costing import Showing


def run(showing: Showing, out: Path | None = None, watch: Watch = unwatched) -> dict[str, Any]:
    """`out` gets the report, the figures and each text's fork. If a text fails, the earlier ones are kept."""
    if out:
        require_empty(out)
        out.mkdir(parents=True, exist_ok=True)
    shown, fault = list[dict[str, Any]](), ""

    def tell(done: float, words: str) -> None:
        watch((len(shown) + done) / len(showing.texts), f"Text {len(shown) + 1}: {words}" if words else "")

    with TemporaryDirectory(prefix="wunderland-react-") as scratch:
        fork(home := Path(scratch, "fork"), lambda done, words: watch(0.0, words))
        with Worker(home) as worker:
            for number, (text, allowance) in enumerate(
                zip(showing.texts, showing.allowances, strict=True), 1
            ):
                order = {
                    "text": text,
                    "readers": showing.readers,
                    "hours": showing.hours,
                    "allowance": allowance,
                }
                try:
                    folder = (out or Path(scratch)) / "forks" / str(number)
                    shown.append(worker.do("react", order | {"folder": str(folder)}, tell))
                except Refusal as refusal:
                    if not shown:
                        raise
                    fault = f"{text.name}, and any text after it, was not shown. {refusal.message}"
                    break
    spent = {name: sum(each.pop(name) for each in shown) for name in ("calls", "tokens", "nanodollars")}
    money = float(prices.dollars(spent.pop("nanodollars")))
    results = {
        "model": showing.model,
        "hours": showing.hours,
        "stated": showing.cost,
        "spent": spent | {"dollars": None if showing.cost["dollars"] is None else money},
        "fault": fault,
        "texts": [report.summed_up(text, each) for text, each in zip(showing.texts, shown, strict=False)],
    }
    if out:
        (out / "results.json").write_text(json.dumps(results, indent=1))
        (out / "reactions.csv").write_bytes(report.spreadsheet(results))
        (out / "report.html").write_text(report.as_html(results), "utf-8")
    return results
