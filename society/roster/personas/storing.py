"""Writing new arrivals in bulk."""

from django.db import transaction

from accounts.models import User
from citizens.models import Seed
from runtime.transactions import write
from society.bindings.actions import bind
from society.models.personas import Origin
from society.roster.registration import BATCH, admit

from .arrivals import Arrival, blaming

INTRODUCTIONS = 10
"""An introduction goes ahead of everyone else's writing and into its owner's queue, so few make one."""


def store(new: list[Arrival], owner: User) -> None:
    """Use within a `write()`."""
    _store_seeds(new, owner)
    Origin.objects.bulk_create(map(_origin, new), BATCH)
    admit([(each.citizen, each.enclaves) for each in new if each.citizen], introductions=INTRODUCTIONS)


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
        seed=arrival.seed,
        fingerprint=arrival.fingerprint,
        format=arrival.persona.format,
        estimates=estimates,
        citizen=arrival.kept,
    )
