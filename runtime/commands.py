"""What every `wunderland` command shares: `--json`, and a sentence in place of a traceback."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock, Timeout

from .llm.base import ModelError
from .refusals import Refusal


class Failure(CommandError):
    """A command that ran and found something wrong. With `--json`, it still prints its result."""

    def __init__(self, message: str, result: dict[str, Any]) -> None:
        super().__init__(message)
        self.result = result


class Command(BaseCommand):
    requires_system_checks: list[str] = []
    needs_world = True

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
        return parser

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        """Do the work, speak to people through `say`, and return what `--json` prints."""
        raise NotImplementedError

    def say(self, text: str = "") -> None:
        stream = self.stderr if self._json else self.stdout
        stream.write(text, style_func=str)
        stream.flush()

    def handle(self, *args: Any, **options: Any) -> None:
        self._json = options["json"]
        try:
            if self.needs_world:
                require_world()
            result = self.run(options)
        except Failure as failure:
            if self._json:
                self.stdout.write(json.dumps(failure.result))
            raise
        except (Refusal, ModelError) as error:
            raise CommandError(error) from error
        except DatabaseError as error:
            raise CommandError(f"The database refused: {str(error).strip().splitlines()[0]}") from error
        except OSError as error:
            raise CommandError(f"Cannot use {error.filename or 'a file'}: {error.strerror}.") from error
        if self._json:
            self.stdout.write(json.dumps(result, default=str))


@contextmanager
def folder_to_itself(otherwise: str = "Wunderland is running on {}.") -> Iterator[None]:
    """Keep `up`, `simulate` and `restore` out of the data folder meanwhile."""
    lock = FileLock(settings.WUNDERLAND_HOME / "up.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise Refusal("folder_in_use", otherwise.format(settings.WUNDERLAND_HOME)) from None
    try:
        yield
    finally:
        lock.release()


def require_world() -> None:
    if not is_migrated():
        raise CommandError("This data folder is not set up for this version; run `wunderland init`.")


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())
