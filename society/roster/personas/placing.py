"""Fitting arrivals in among those already here: who is known, who gets which id and handle, and room."""

import re
from collections import Counter

from django.utils.text import slugify

from accounts.models import User
from citizens import queries
from citizens.actions.life import RESERVED_HANDLES
from citizens.actions.seeds import RESERVED_IDS
from citizens.models import Citizen, Evolution, Seed
from citizens.personas.entry import quoted
from runtime.models import Network
from runtime.refusals import Refusal
from society.models.personas import Origin

from .arrivals import Arrival, character, handle_asked

_SEED_ID = re.compile(r"[-\w]{1,64}", re.ASCII)


def place(arrivals: list[Arrival], owner: User, *, namesakes: bool) -> list[Arrival]:
    """Returns the new ones. Each of the others now stands for the seed that its owner already has."""
    wanted = [each.persona.seed_id for each in arrivals if _SEED_ID.fullmatch(each.persona.seed_id)]
    held = Seed.objects.filter(seed_id__in=wanted).values_list("seed_id", "pk", "owner")
    own_ids = {seed_id: pk for seed_id, pk, holder in held if holder == owner.pk}
    _recognise(arrivals, owner, own_ids, namesakes)
    new = [each for each in arrivals if each.is_new]
    _require_room(new, owner)
    _give_ids(new, set(wanted) - RESERVED_IDS - {seed_id for seed_id, _, _ in held})
    _give_handles(new)
    return new


def _recognise(arrivals: list[Arrival], owner: User, own_ids: dict[str, int], namesakes: bool) -> None:
    imported = dict(Origin.objects.filter(seed__owner=owner).values_list("fingerprint", "seed"))
    firsts = [own_ids.get(each.persona.seed_id) or imported.get(each.fingerprint, 0) for each in arrivals]
    seconds = [imported.get(each.variant, 0) if imported else 0 for each in arrivals]
    known = {*firsts, *seconds} - {0}
    seeds = Seed.objects.select_related("citizen", "origin").in_bulk(known)
    evolutions = Evolution.objects.in_bulk(known)
    for arrival, first, second in zip(arrivals, firsts, seconds, strict=True):
        if (seed := seeds.get(pk := second or first)) is None:
            continue
        arrival.differs = not second and character(seed) != character(arrival.seed)
        if arrival.differs and namesakes:
            arrival.fingerprint = arrival.variant
        else:
            arrival.kept = seed.origin.citizen if hasattr(seed, "origin") else {}
            arrival.is_new, arrival.seed, arrival.citizen = False, seed, getattr(seed, "citizen", None)
            arrival.estimated = (
                seed.origin.estimated_given(evolutions.get(pk)) if hasattr(seed, "origin") else []
            )
            is_retired = arrival.citizen and arrival.citizen.state == Citizen.State.RETIRED
            arrival.notes = ["It is retired."] if is_retired else []


def _require_room(new: list[Arrival], owner: User) -> None:
    if owner.is_staff:
        return
    network = Network.current()
    limit, coming = network.max_citizens_per_owner, sum(bool(each.citizen) for each in new)
    if coming > (room := max(0, limit - queries.living().filter(seed__owner=owner).count())):
        message = (
            f"An owner has at most {limit} citizens, which leaves room for {room}, and the file has "
            f"{coming:,}. Import them as seeds only, and make citizens of some later."
        )
        raise Refusal("too_many_citizens", message, status=409)
    if len(new) > (room := queries.room_for_seeds(owner, network) or 0):
        message = f"An owner has at most {network.max_seeds_per_owner} seeds, which leaves room for {room}"
        raise Refusal("too_many_seeds", f"{message}, and the file has {len(new):,}.", status=409)


def _give_ids(new: list[Arrival], free: set[str]) -> None:
    for arrival in new:
        if (wanted := arrival.persona.seed_id) in free:
            arrival.seed.seed_id = wanted
        elif wanted:
            arrival.notes.append(f"It gets a new seed id, as {quoted(wanted)} is taken or not a valid one.")


def _give_handles(new: list[Arrival]) -> None:
    taken = RESERVED_HANDLES | set(Citizen.objects.values_list("handle", flat=True))
    tried: Counter[str] = Counter()
    # Those that the file gives a username choose first.
    for arrival in sorted(new, key=lambda each: not each.persona.username):
        if arrival.citizen is None:
            continue
        asked = arrival.persona.username.lstrip("@").lower()
        handle = handle_asked(arrival.persona) or slugify(arrival.seed.name)[:22].strip("-_") or "citizen"
        stem = handle[:22].strip("-_")
        while handle in taken:
            tried[stem] += 1
            handle = f"{stem}-{tried[stem] + 1}"
        taken.add(handle)
        arrival.citizen.handle = handle
        if asked and handle != asked:
            arrival.notes.append(f"Its handle is @{handle}, as {quoted(asked)} is taken or not a valid one.")
