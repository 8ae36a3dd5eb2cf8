"""Writing new arrivals in bulk: what `create_seed` and `register_citizen` do for one."""

from django.db import transaction

from accounts.models import User
from citizens.cadence import first_due
from citizens.models import Citizen, Seed
from citizens.personality import baseline
from enclaves.models import Membership
from runtime import clock
from runtime.live.events import publish
from runtime.models import Network
from runtime.transactions import write
from society import wishes
from society.bindings.actions import bind
from society.models.personas import Origin

from .arrivals import Arrival, blaming

INTRODUCTIONS = 10
"""An introduction goes ahead of everyone else's writing and into its owner's queue, so few make one."""
ANNOUNCED = 100
BATCH = 500


def store(new: list[Arrival], owner: User) -> None:
    """Use within a `write()`."""
    _store_seeds(new, owner)
    Origin.objects.bulk_create(map(_origin, new), BATCH)
    _store_citizens(new, owner)


def try_bindings(new: list[Arrival], owner: User) -> None:
    """For a dry run. A binding is checked by making it, so these are made and taken back."""
    if bound := [arrival for arrival in new if arrival.persona.bindings]:
        with write():
            _store_seeds(bound, owner)
            transaction.set_rollback(True)


def _store_seeds(new: list[Arrival], owner: User) -> None:
    Seed.objects.bulk_create([arrival.seed for arrival in new], BATCH)
    for arrival in new:
        for binding in arrival.persona.bindings:
            with blaming(arrival.persona, "bindings"):
                bind(arrival.seed, by=owner, **binding)


def _origin(arrival: Arrival) -> Origin:
    estimates = {trait: getattr(arrival.seed, trait) for trait in arrival.estimated}
    return Origin(
        seed=arrival.seed, fingerprint=arrival.fingerprint, format=arrival.persona.format, estimates=estimates
    )


def _store_citizens(new: list[Arrival], owner: User) -> None:
    network, now = Network.current(), clock.now()
    living = [(arrival, arrival.citizen) for arrival in new if arrival.citizen]
    for number, (arrival, citizen) in enumerate(living):
        citizen.seed, citizen.quarantine_exempt = arrival.seed, owner.is_staff
        citizen.valence, citizen.arousal, citizen.dominance = baseline(arrival.seed.traits)
        citizen.mood_pace, citizen.cadence_due_at = network.pace_seconds, first_due(citizen.cadence, now)
        # Spread over one round, so that a crowd does not all browse in the same second.
        citizen.next_session_at = clock.after(seconds=network.pace_seconds * number / len(living))
    citizens = Citizen.objects.bulk_create([citizen for _, citizen in living], BATCH)
    Membership.objects.bulk_create(
        (
            Membership(citizen=citizen, enclave=home)
            for arrival, citizen in living
            for home in arrival.enclaves
        ),
        BATCH,
    )
    for citizen in citizens[:INTRODUCTIONS]:
        wishes.consider(citizen, wishes.INTRODUCTION, network)
    if citizens:
        publish("moods", citizens=[citizen.pk for citizen in citizens[:ANNOUNCED]])
