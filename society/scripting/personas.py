"""`network.personas`"""

from pathlib import Path
from typing import Any, TypedDict, Unpack

from citizens.personas.persona import PersonaFile
from citizens.personas.reading import read_personas
from citizens.personas.refusals import unreadable
from society.roster.personas import exporting, importing
from society.roster.personas.records import PersonaImport, SeedOrigin

from .caller import Part, SeedRef

Source = str | Path | bytes
"""A file's path, or its content."""


class Choices(TypedDict, total=False):
    scale: str
    citizens: bool
    require_approval: bool
    namesakes: bool


class Personas(Part):
    def preview(self, file: Source, **choices: Unpack[Choices]) -> PersonaImport:
        return importing.import_personas(_read(file), self._caller.user, dry_run=True, **choices)

    def import_file(self, file: Source, **choices: Unpack[Choices]) -> PersonaImport:
        return importing.import_personas(_read(file), self._caller.user, **choices)

    def export(self, seed: SeedRef) -> dict[str, Any]:
        """A Wunderland config, ready for `json.dump`."""
        return exporting.export_seed(self._caller.seed(seed))

    def origin(self, seed: SeedRef) -> SeedOrigin:
        return exporting.origin_of(self._caller.seed(seed))


def _read(file: Source) -> PersonaFile:
    try:
        return read_personas(file) if isinstance(file, bytes) else importing.read_path(file)
    except OSError as error:
        raise unreadable(f"{error.strerror} ({str(file)[:200]})") from error
