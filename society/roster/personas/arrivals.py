"""From personas to checked seeds and citizens that are not stored yet. Nothing here needs the write lock."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.text import slugify

from accounts.models import User
from citizens.actions.life import clean_topics
from citizens.actions.seeds import unsaved_seed
from citizens.inference.hierarchy import allowed_names
from citizens.models import Citizen, Seed
from citizens.personality import TRAIT_NAMES
from citizens.personas.entry import brief
from citizens.personas.persona import Persona
from citizens.personas.refusals import fault
from citizens.personas.scales import traits_of
from enclaves.models import Enclave
from runtime.refusals import Refusal
from runtime.validation import InvalidField, storable
from society.bindings.platforms import named, usual_name

from .enclave_matching import EnclaveMatcher

_CITIZEN_FIELDS = {column.name for column in Citizen._meta.fields}


@dataclass(slots=True)
class Arrival:
    persona: Persona
    fingerprint: str
    seed: Seed
    estimated: list[str]
    notes: list[str]
    citizen: Citizen | None = None
    enclaves: list[Enclave] = field(default_factory=list)
    kept: dict[str, Any] = field(default_factory=dict)
    """Of a seed alone: `Origin.citizen`."""
    is_new: bool = True
    differs: bool = False

    @property
    def variant(self) -> str:
        """The fingerprint that it has as a second seed, beside a namesake."""
        return _digest(ascii((self.fingerprint, character(self.seed)))).hex()


def character(seed: Seed) -> tuple[object, ...]:
    """What tells namesakes apart."""
    return seed.bio, seed.prompt, tuple(map(float, seed.traits))


@contextmanager
def blaming(persona: Persona, detail: str = "") -> Iterator[None]:
    """Reword a refusal so that it names the row, and the field as the file spells it."""
    try:
        yield
    except InvalidField as error:
        label = f"{persona.labels[detail]}.{error.field}" if detail else persona.labels.get(error.field)
        raise fault(persona.place, brief(label or error.field), error.problem) from error
    except ValidationError as error:
        name, problems = next(iter(error.message_dict.items()))
        raise fault(persona.place, brief(persona.labels.get(name, name)), problems[0]) from error
    except Refusal as error:
        raise fault(persona.place, persona.labels.get(detail, ""), error.message) from error


def prepare(
    personas: list[Persona],
    owner: User,
    scale: str,
    notes: list[str],
    *,
    citizens: bool,
    approval: bool | None,
) -> list[Arrival]:
    models, matcher, arrivals = allowed_names(), EnclaveMatcher(), []
    for persona, fingerprint in _distinct(personas, notes):
        remarks, traits = list(persona.notes), traits_of(persona, scale)
        details = persona.details | {"traits": traits}
        if chosen := details.get("inference_hierarchy"):
            details["inference_hierarchy"] = _allowed(chosen, models, remarks)
        with blaming(persona):
            seed = unsaved_seed(owner, persona.name, **details)
            estimated = [trait for trait in TRAIT_NAMES if trait in (*persona.estimates, *persona.marked)]
            arrival = Arrival(persona, fingerprint, seed, estimated, remarks)
            if citizens and persona.is_citizen:
                arrival.citizen = _citizen(persona, seed, matcher, approval=approval)
                arrival.enclaves = matcher.of(arrival.citizen.topics)
            else:
                arrival.kept = _kept(persona, seed, matcher, remarks)
        remarks += _warnings(arrival, approval)
        arrivals.append(arrival)
    return arrivals


def _distinct(personas: list[Persona], notes: list[str]) -> Iterator[tuple[Persona, str]]:
    """Each with its fingerprint: its seed id, or else its username, its name and its turn among namesakes."""
    first_places: dict[bytes, str] = {}
    ids: dict[str, str] = {}
    turns: Counter[str] = Counter()
    repeats = []
    for persona in personas:
        who = " ".join(storable(f"{persona.username.lstrip('@')} / {persona.name}").casefold().split())
        said = who, persona.seed_id, persona.details, persona.settings, persona.scores, persona.estimates
        if (first := first_places.setdefault(_digest(ascii(said)), persona.place)) != persona.place:
            repeats.append(f"{persona.place} repeats {first.lower()}")
            continue
        if persona.seed_id:
            if (first := ids.setdefault(persona.seed_id, persona.place)) != persona.place:
                raise fault(persona.place, "seed id", f"{first} has the same one")
            yield persona, _digest(f"id {persona.seed_id}").hex()
        else:
            turns[who] += 1
            yield persona, _digest(f"name {turns[who]} {who}").hex()
    if repeats:
        more = f", and {len(repeats) - 1:,} more are repeats" if len(repeats) > 1 else ""
        notes.append(f"{repeats[0]}{more}. A repeat is imported once.")
    if namesakes := turns.total() - len(turns):
        notes.append(f"Personas that share a name but differ are kept apart: {namesakes:,} of them.")


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()


def _allowed(chosen: dict[str, Any], models: list[str], notes: list[str]) -> dict[str, Any]:
    """A file from another network may well name models that this one lacks."""
    roles = {role: name for role, name in chosen.items() if role != "fallbacks"}
    fallbacks = chosen.get("fallbacks", [])
    if lacking := [
        brief(name) for name in dict.fromkeys([*roles.values(), *fallbacks]) if name not in models
    ]:
        notes.append(f"It uses the network's models, as the admin does not allow {', '.join(lacking[:5])}.")
    kept = {role: name for role, name in roles.items() if name in models}
    return kept | {"fallbacks": [name for name in fallbacks if name in models]}


def _citizen(persona: Persona, seed: Seed, matcher: EnclaveMatcher, *, approval: bool | None) -> Citizen:
    settings = persona.settings if approval is None else persona.settings | {"require_approval": approval}
    citizen = Citizen(seed=seed, **settings)
    topics = (
        settings["topics"] if "topics" in settings else matcher.tags_in(f"{seed.bio} {seed.prompt[:500]}")
    )
    citizen.topics, citizen.cadence = clean_topics(topics), storable(citizen.cadence)
    citizen.clean_fields(exclude=_CITIZEN_FIELDS - settings.keys())
    return citizen


def _kept(persona: Persona, seed: Seed, matcher: EnclaveMatcher, notes: list[str]) -> dict[str, Any]:
    """For the day that it is registered. Whether it then needs approval is not for a file to say."""
    kept: dict[str, Any] = {}
    if handle := handle_asked(persona):
        kept["handle"] = handle
    if names := [name for name in persona.settings if name != "require_approval"]:
        try:
            with blaming(persona):
                # A copy, because a seed that is given to a citizen takes itself for one.
                citizen = _citizen(persona, copy(seed), matcher, approval=None)
            kept |= {name: getattr(citizen, name) for name in names}
        except Refusal as refusal:
            notes.append(f"Its settings as a citizen are not kept. {refusal.message}")
    return kept


def handle_asked(persona: Persona) -> str:
    return slugify(persona.username[:100])[:30]


def _warnings(arrival: Arrival, approval: bool | None) -> Iterator[str]:
    """What an owner should know before taking in someone else's file."""
    seed, persona = arrival.seed, arrival.persona
    if off := [layer.replace("_", " ") for layer, on in seed.security_profile.items() if not on]:
        yield f"The file switches off its {' and '.join(off)}, as far as the admin allows."
    if granted := [*seed.allowed_tools, *seed.allowed_capabilities]:
        yield f"The file allows it {', '.join(granted)}."
    if arrival.citizen and approval is None and not arrival.citizen.require_approval:
        yield "The file lets it publish without your approval."
    if persona.bindings:
        platforms = ", ".join(dict.fromkeys(brief(binding["platform"]) for binding in persona.bindings))
        yield f"It is bound to {platforms}. An active webchat opens at once; the rest need a destination."
        names = (usual_name(str(binding["platform"])) for binding in persona.bindings)
        yield from filter(None, (named(name[:40]).warning for name in dict.fromkeys(names)))
