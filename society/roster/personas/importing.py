"""Importing a persona file: all of it or none, and nobody twice."""

from pathlib import Path
from typing import TYPE_CHECKING

from accounts.models import User
from citizens.personas.persona import PersonaFile
from citizens.personas.reading import read_personas
from citizens.personas.refusals import MAX_BYTES, too_large
from citizens.personas.scales import SCALES, scale_of
from runtime.transactions import write
from runtime.validation import InvalidField

from .arrivals import Arrival, prepare
from .placing import place
from .records import ImportedPersona, PersonaImport
from .storing import INTRODUCTIONS, store, try_bindings

if TYPE_CHECKING:
    from _typeshed import SupportsRead

MOST_BINDINGS = 1_000


def read_stream(stream: "SupportsRead[bytes]") -> PersonaFile:
    return read_personas(stream.read(MAX_BYTES + 1))


def read_path(path: str | Path) -> PersonaFile:
    with Path(path).expanduser().open("rb") as stream:
        return read_stream(stream)


def import_personas(
    file: PersonaFile,
    owner: User,
    *,
    scale: str = "",
    citizens: bool = True,
    require_approval: bool | None = None,
    namesakes: bool = False,
    dry_run: bool = False,
) -> PersonaImport:
    """A dry run refuses whatever the import would, and stores nothing.

    Without `require_approval`, the file decides. `namesakes` imports one that `differs` as a second seed.
    """
    if scale and scale not in SCALES:
        raise InvalidField("scale", f"choose one of {', '.join(SCALES)}.")
    if sum(len(persona.bindings) for persona in file.personas) > MOST_BINDINGS:
        raise too_large(f"has more than {MOST_BINDINGS:,} bindings")
    scale = scale or scale_of(file.personas)
    notes = [*_conversions(file, scale), *file.notes]
    arrivals = prepare(file.personas, owner, scale, notes, citizens=citizens, approval=require_approval)
    if dry_run:
        new = place(arrivals, owner, namesakes=namesakes)
        try_bindings(new, owner)
    else:
        with write():
            new = place(arrivals, owner, namesakes=namesakes)
            store(new, owner)
    if sum(bool(arrival.citizen) for arrival in new) > INTRODUCTIONS:
        notes.append(f"The first {INTRODUCTIONS} citizens introduce themselves; the rest start by reading.")
    return PersonaImport(
        format=file.format,
        dry_run=dry_run,
        scale=scale,
        new=len(new),
        existing=len(arrivals) - len(new),
        notes=notes,
        personas=[_record(arrival, dry_run=dry_run) for arrival in arrivals],
    )


def _conversions(file: PersonaFile, scale: str) -> list[str]:
    used = {score.scale or scale for persona in file.personas for score in persona.scores.values()}
    return [f"Traits on a scale of {each} were converted to 0-1." for each in sorted(used - {"0-1"})]


def _record(arrival: Arrival, *, dry_run: bool) -> ImportedPersona:
    seed, citizen = arrival.seed, arrival.citizen
    is_provisional = dry_run and arrival.is_new and seed.seed_id != arrival.persona.seed_id
    return ImportedPersona(
        name=seed.name,
        is_new=arrival.is_new,
        differs=arrival.differs,
        seed_id=None if is_provisional else seed.seed_id,
        handle=citizen.handle if citizen else None,
        bio=seed.bio,
        traits=seed.traits._asdict(),
        estimated=arrival.estimated,
        topics=citizen.topics if citizen else arrival.kept.get("topics", []),
        voice_examples=len(seed.examples),
        notes=arrival.notes,
    )
