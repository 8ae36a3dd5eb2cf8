from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.db import connection
from tqdm import tqdm

from runtime import commands
from society.ops.backups.restoring import restore


class Command(commands.Command):
    help = "Put a backup into the configured database, SQLite or PostgreSQL. Stop the network first."
    needs_world = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="made by `backup`, of this or an earlier version")
        parser.add_argument("--replace", action="store_true", help="put aside the world that is there")

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        path = Path(options["file"]).expanduser().absolute()
        with tqdm(unit=" rows", delay=2, leave=False) as bar:
            manifest, aside, schema = restore(path, replace=options["replace"], progress=bar.update)
        rows = sum(manifest.rows.values())
        self.say(f"Restored {rows:,} rows of {manifest.made_at:%F %H:%M} UTC into {connection.display_name}.")
        if schema:
            self.say(f"The tables that were here are in the schema {schema}, which you may drop.")
        if aside:
            self.say(f"The files that were here are in {aside}")
        return {
            "rows": rows,
            "made_at": manifest.made_at.isoformat(),
            "replaced": aside and str(aside),
            "replaced_schema": schema,
        }
