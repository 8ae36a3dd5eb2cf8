from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from runtime import commands
from society.lab.export import export


class Command(commands.Command):
    help = "Write everything public to a folder, as JSON Lines."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", metavar="DIR", help="made if missing; an earlier export is replaced")

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        folder = Path(options["folder"]).expanduser().absolute()
        rows = export(folder, lambda name, count: self.say(f"{name:<16}{count:>12,}"))
        self.say(f"Exported to {folder}")
        return {"folder": str(folder), "rows": rows}
