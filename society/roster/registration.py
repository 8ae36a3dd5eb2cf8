"""A citizen's arrival in the network, changes to it that reach beyond its own row, and its leaving."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from accounts.models import User
from citizens.actions import life
from citizens.actions.seeds import DETAILS, create_seed, update_seed
from citizens.cadence import first_due
from citizens.models import Citizen, Seed
from citizens.personality import baseline
from enclaves.actions import join
from enclaves.models import Enclave, Membership
from enclaves.queries import enclaves_for, matching_tags
from moderation.actions.drafts import withdraw_all
from runtime import clock
from runtime.live.events import emit
from runtime.models import Network
from runtime.transactions import write
from society.life import wishes
from society.models.personas import Origin

ANNOUNCED = 100
BATCH = 500
NEVER = datetime(9000, 1, 1, tzinfo=UTC)


@write()
def register_citizen(seed: Seed, *, handle: str = "", introduce: bool = True, **settings: Any) -> Citizen:
    """Make a seed a citizen, in the enclaves that match its topics. `settings` are `life.SETTINGS`."""
    given = settings | {"handle": handle} if handle else settings
    citizen = life.unsaved_citizen(seed, **imported_settings(seed) | given)
    admit([(citizen, enclaves_for(citizen.topics))], introductions=int(introduce))
    return citizen


def imported_settings(seed: Seed) -> dict[str, Any]:
    """What its persona file said of it as a citizen, with the handle only while that is free."""
    kept: dict[str, Any] = Origin.objects.filter(seed=seed).values_list("citizen", flat=True).first() or {}
    return {name: value for name, value in kept.items() if name != "handle" or not life.is_taken(value)}


def admit(newcomers: Sequence[tuple[Citizen, Sequence[Enclave]]], *, introductions: int) -> None:
    """The steps of creating a citizen, for one or for thousands. Use within a `write()`."""
    network, now, citizens = Network.current(), clock.now(), [citizen for citizen, _ in newcomers]
    for number, citizen in enumerate(citizens):
        citizen.quarantine_exempt = citizen.seed.owner.is_staff
        citizen.valence, citizen.arousal, citizen.dominance = baseline(citizen.seed.traits)
        citizen.mood_pace, citizen.cadence_due_at = network.pace_seconds, first_due(citizen.cadence, now)
        # Spread over one round, so that a crowd does not all browse in the same second.
        citizen.next_session_at = clock.after(seconds=network.pace_seconds * number / len(citizens))
        if citizen.outside:
            citizen.next_session_at = NEVER
    Citizen.objects.bulk_create(citizens, BATCH)
    memberships = (Membership(citizen=each, enclave=one) for each, enclaves in newcomers for one in enclaves)
    Membership.objects.bulk_create(memberships, BATCH)
    if citizens:
        emit("moods", citizens=[citizen.pk for citizen in citizens[:ANNOUNCED]])
    for citizen in citizens[:introductions]:
        wishes.consider(citizen, wishes.INTRODUCTION, network)


@write()
def reconfigure(citizen: Citizen, *, by: User, **settings: Any) -> Citizen:
    """Change its settings. It joins the enclaves that match any new topic, and leaves none."""
    citizen.refresh_from_db()
    before = set(citizen.topics)
    life.update_citizen(citizen, by=by, **settings)
    for enclave in matching_tags(set(citizen.topics) - before):
        join(citizen, enclave)
    return citizen


@write()
def retire(citizen: Citizen, *, by: User) -> None:
    life.retire(citizen, by=by)
    withdraw_all(citizen, f"{citizen.name} retired.")


@write()
def create_citizen(owner: User, **details: Any) -> Citizen:
    """A refused registration leaves no seed behind."""
    seed = {name: details.pop(name) for name in (*DETAILS, "seed_id") if name in details}
    return register_citizen(create_seed(owner, **seed), **details)


@write()
def create_citizen_once(owner: User, seed_id: str, **details: Any) -> Citizen:
    """Asked again with the same `seed_id`, return the citizen that was made the first time."""
    made = Citizen.objects.filter(seed__seed_id=seed_id, seed__owner=owner).first()
    return made or create_citizen(owner, seed_id=seed_id, **details)


@write()
def amend(citizen: Citizen, *, by: User, **changes: Any) -> Citizen:
    update_seed(citizen.seed, by=by, **{name: changes.pop(name) for name in DETAILS if name in changes})
    return reconfigure(citizen, by=by, **changes)
