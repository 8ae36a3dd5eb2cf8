from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from runtime import commands
from society.lab.benchmark import browse, sense
from society.lab.benchmark.scratch import empty_world

MOST_CITIZENS, MOST_POSTS = 1_000_000, 10_000_000


class Command(commands.Command):
    help = "Measure a round of browsing, or the sense of a model's answers, in a temporary SQLite database."
    needs_world = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("what", choices=["browse", "sense"])
        parser.add_argument("--citizens", type=int, metavar="N", default=1000, help="(default: %(default)s)")
        parser.add_argument("--posts", type=int, metavar="P", default=2000, help="(default: %(default)s)")
        parser.add_argument(
            "--debates", type=int, choices=range(11), metavar="D", default=0, help="with follows"
        )
        parser.add_argument("--out", type=Path, metavar="DIR", default="sense", help="for sense's sheet")

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        if options["what"] == "sense":
            return self._sense(options["out"])
        return self._browse(options["citizens"], options["posts"], options["debates"])

    def _sense(self, folder: Path) -> dict[str, Any]:
        with empty_world(), tqdm(total=len(sense.situations()), delay=5, leave=False, mininterval=2) as bar:
            result = sense.measure(folder, bar.update)
        self.say(
            "{model} answered {answered} of {situations} situations in {seconds:.0f} s. "
            "Mark each row of {sheet}, then look up its model in key.csv.".format_map(result)
        )
        return result

    def _browse(self, citizens: int, posts: int, debates: int) -> dict[str, Any]:
        if not (1 <= citizens <= MOST_CITIZENS and 1 <= posts <= MOST_POSTS):
            raise CommandError(
                f"Give from 1 to {MOST_CITIZENS:,} citizens and from 1 to {MOST_POSTS:,} posts."
            )
        with (
            tqdm(
                total=2 * citizens + posts, delay=5, leave=False, bar_format="{l_bar}{bar}| {elapsed}"
            ) as bar,
            browse.temporary_world(citizens, posts, bar.update, debates),
        ):
            result = browse.measure(bar.update)
        self.say(
            "{sessions:,} sessions stored {actions:,} votes, boosts and emoji in {cpu_seconds:.2f} s of CPU: "
            "{actions_per_cpu_second:,} for each second.".format_map(result)
        )
        return {"citizens": citizens, "posts": posts, **result}
