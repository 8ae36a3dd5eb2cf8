"""A citizen's arrival in the network, changes to it that reach beyond its own row, and its leaving."""

from typing import Any

from accounts.models import User
from citizens.actions import life
from citizens.models import Citizen, Seed
from enclaves.actions import join, subscribe_by_topics
from enclaves.queries import matching_tags
from moderation.actions.drafts import withdraw_all
from runtime.models import Network
from runtime.transactions import write

from . import wishes


@write()
def register_citizen(seed: Seed, *, handle: str = "", introduce: bool = True, **settings: Any) -> Citizen:
    """Make a seed a citizen, in the enclaves that match its topics. `settings` are `life.SETTINGS`."""
    citizen = life.create_citizen(seed, handle=handle, **settings)
    subscribe_by_topics(citizen)
    if introduce:
        wishes.consider(citizen, wishes.INTRODUCTION, Network.current())
    return citizen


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
