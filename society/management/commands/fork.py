from pathlib import Path
from shlex import quote
from typing import Any

from django.core.management.base import CommandParser

from runtime import commands
from society.management import progress
from society.roster.founding import ADMIN
from society.studies.forks.forking import fork


class Command(commands.Command):
    help = "Copy this world, even while it runs, into a new data folder that is cut off from the outside."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        with progress.bar() as show:
            made = fork(options["folder"].expanduser().absolute(), show)
        self.say(f"Forked {made.citizens:,} citizens and {made.posts:,} posts into {made.folder}")
        self.say(f"Sign in      as {ADMIN} with the password {made.password} (shown only this once)")
        self.say(f"Move it on   WUNDERLAND_HOME={quote(made.folder)} wunderland advance --hours 1")
        self.say("It holds no key: if its model needs one, give it in the environment.")
        return made.model_dump()
