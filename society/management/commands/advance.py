from typing import Any

from django.core.management.base import CommandError, CommandParser

from runtime import commands
from runtime.llm.base import ModelError
from society.lab.report.text import as_text
from society.management import progress
from society.studies.forks.advancing import advance

_KEPT = "The world is kept as far as it got."


class Command(commands.Command):
    help = "Move a fork or a simulation on, on the virtual clock, and report on it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--hours", type=float, metavar="H", required=True, help="of virtual time")
        parser.add_argument(
            "--seed", type=int, metavar="S", help="for chance from here on (default: its own)"
        )

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        try:
            with progress.bar() as show:
                report = advance(options["hours"], options["seed"], show)
        except ModelError as error:
            raise CommandError(f"{error} {_KEPT}") from error
        except KeyboardInterrupt:
            raise CommandError(f"Interrupted. {_KEPT}", returncode=130) from None
        if not options["json"]:
            self.say(as_text(report))
        return report
