from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from runtime import commands
from society.management import progress
from society.studies.experiments import reading, report, running


class Command(commands.Command):
    help = "Run every arm of a plan, and report the differences. Run again, it finishes what is missing."
    needs_world = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("plan", type=Path, metavar="FILE.toml")
        parser.add_argument("--out", type=Path, metavar="DIR", required=True)
        parser.add_argument("--jobs", type=int, metavar="N", help="runs at once (default: one for each core)")
        parser.add_argument("--only", metavar="ARM")
        parser.add_argument("--local", action="store_true", help="on this machine, though REDIS_URL is set")

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        experiment, out = (
            reading.from_path(options["plan"].expanduser()),
            options["out"].expanduser().absolute(),
        )
        self.say(running.cost(experiment))
        try:
            with progress.bar() as show:
                how = {name: options[name] for name in ("jobs", "only", "local")}
                summary = running.run(experiment, out, show, **how)
        except KeyboardInterrupt:
            raise CommandError("Stopped. The same command goes on from there.", returncode=130) from None
        for arm in summary["differences"]:
            self.say(f"\n{arm} against {summary['baseline']}")
            for sentence in report.in_words(summary, arm):
                self.say(f"  {sentence}")
        self.say(f"\nReport: {out / 'report.html'}")
        if failed := summary["failed"]:
            listed = "".join(f"\n  {each['arm']}, run {each['run']}: {each['error']}" for each in failed[:10])
            message = f"Failed runs: {len(failed)}. They are left out, and the same command tries them again."
            raise commands.Failure(message + listed, summary)
        if summary["missing"]:
            self.say(f"Runs still missing: {summary['missing']}.")
        return summary
