from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from tqdm import tqdm

from runtime import commands
from society.ops.backups.archive import back_up


class Command(commands.Command):
    help = "Write a consistent copy of everything, keys included, while the network runs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="a zip file; an earlier backup there is replaced")

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        path = Path(options["file"]).expanduser().absolute()
        with tqdm(unit=" rows", delay=2, leave=False) as bar:
            manifest = back_up(path, bar.update)
        rows, size = sum(manifest.rows.values()), path.stat().st_size
        self.say(
            f"Backed up {rows:,} rows to {path} ({size / 2**20:,.1f} MB). It holds the keys: keep it private."
        )
        return {"file": str(path), "rows": rows, "bytes": size}
