from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from runtime import commands
from society.lab.asking.results import CAVEAT
from society.management import progress
from society.studies.reactions import costing, report, running, texts


class Command(commands.Command):
    help = "Show each text to the same citizens, in a fork of its own, and compare the reactions."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="plain text or Markdown")
        parser.add_argument("--sample", type=int, metavar="N", help=f"readers (default: {costing.SAMPLE})")
        parser.add_argument("--hours", type=float, default=0, metavar="H", help="for which they talk it over")
        parser.add_argument("--out", type=Path, metavar="DIR", help="for the report and the forks")
        parser.add_argument("--budget", type=float, metavar="DOLLARS", help="(default: the daily budget)")
        parser.add_argument("--estimate", action="store_true", help="state the cost, and show nothing")

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        how = {name: options[name] for name in ("sample", "hours", "budget")}
        self.say(str(showing := costing.plan([*map(texts.from_path, options["files"])], **how)))
        if options["estimate"]:
            return showing.cost
        out = options["out"] and options["out"].expanduser().absolute()
        with progress.bar() as show:
            results = running.run(showing, out, show)
        for text in results["texts"]:
            self.say(
                "\n{file}\n  {upvotes} up, {downvotes} down, {unread} unclear; {replies} replies".format(
                    **text
                )
            )
            for each in text["objections"][:3]:
                self.say(f"  {each['name']}: {' '.join(each['text'].split())}")
        self.say("\n".join(["", *report.against_the_first(results), CAVEAT]))
        self.say(f"Report: {out / 'report.html'}" if out else "With --out DIR, it writes a full report.")
        if results["fault"]:
            raise commands.Failure(results["fault"], results)
        return results
