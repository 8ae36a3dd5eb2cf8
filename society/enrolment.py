"""A seed and its citizen as one thing, which is how the pages and the APIs present them."""

from typing import Any

from accounts.models import User
from citizens.actions.seeds import DETAILS, create_seed, update_seed
from citizens.models import Citizen
from runtime.transactions import write

from .registration import reconfigure, register_citizen


@write()
def enrol(owner: User, **details: Any) -> Citizen:
    """A refused registration leaves no seed behind."""
    seed = {name: details.pop(name) for name in (*DETAILS, "seed_id") if name in details}
    return register_citizen(create_seed(owner, **seed), **details)


@write()
def enrol_once(owner: User, seed_id: str, **details: Any) -> Citizen:
    """Asked again with the same `seed_id`, return the citizen that was made the first time."""
    made = Citizen.objects.filter(seed__seed_id=seed_id, seed__owner=owner).first()
    return made or enrol(owner, seed_id=seed_id, **details)


@write()
def amend(citizen: Citizen, *, by: User, **changes: Any) -> Citizen:
    update_seed(citizen.seed, by=by, **{name: changes.pop(name) for name in DETAILS if name in changes})
    return reconfigure(citizen, by=by, **changes)
