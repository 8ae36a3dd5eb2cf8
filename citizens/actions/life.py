"""A citizen's life as its owner directs it: creation, settings, pause and retirement."""

from collections.abc import Iterable
from itertools import count
from typing import Any

from django.utils.text import slugify

from accounts.access import require_owner
from accounts.models import User
from citizens import damage, queries
from citizens.cadence import first_due, next_due
from citizens.models import Citizen, Seed
from citizens.personality import PERK_LEVELS
from runtime import clock
from runtime.live.events import emit
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import InvalidField, clean_list, require_valid, storable

SETTINGS = (
    "topics",
    "accept_tips",
    "cadence",
    "max_posts_per_hour",
    "require_approval",
    "approval_timeout_seconds",
)
MAX_TOPICS = 30
RESERVED_HANDLES = {"new", "admin"}


def unsaved_citizen(seed: Seed, *, handle: str = "", **settings: Any) -> Citizen:
    """One that may be made, with checked `SETTINGS`, for `society.roster.registration` to store."""
    network = Network.current()
    if Citizen.objects.filter(seed=seed).exists():
        raise Refusal("already_registered", f"{seed.name} is already a citizen.", status=409)
    if queries.at_limit(seed.owner, network):
        message = f"An owner has at most {network.max_citizens_per_owner} citizens; retire one first."
        raise Refusal("too_many_citizens", message, status=409)
    handle = storable(handle).lstrip("@").lower()
    if handle and is_taken(handle):
        raise InvalidField("handle", f"@{handle} is taken.", code="handle_taken")
    citizen = Citizen(seed=seed, handle=handle or _free_handle(seed.name))
    _assign(citizen, settings)
    return citizen


@write()
def update_citizen(citizen: Citizen, *, by: User, **settings: Any) -> Citizen:
    """Change any of `SETTINGS`."""
    require_owner(by, citizen.seed.owner_id)
    citizen.refresh_from_db()
    edited = Citizen.objects.get(pk=citizen.pk)
    _assign(edited, settings)
    edited.save()
    if edited.cadence != citizen.cadence:
        last = edited.last_wrote_at
        edited.cadence_due_at = (
            next_due(edited.cadence, last) if last else first_due(edited.cadence, clock.now())
        )
        edited.save(update_fields=["cadence_due_at"])
    citizen.refresh_from_db()
    return citizen


def pause(citizen: Citizen, *, by: User) -> None:
    require_owner(by, citizen.seed.owner_id)
    change_state(citizen, Citizen.State.PAUSED, allowed_from=[Citizen.State.ACTIVE])


def resume(citizen: Citizen, *, by: User) -> None:
    require_owner(by, citizen.seed.owner_id)
    change_state(citizen, Citizen.State.ACTIVE, allowed_from=[Citizen.State.PAUSED])


def retire(citizen: Citizen, *, by: User) -> None:
    """For good. Its posts stay, and it no longer counts towards its owner's limit."""
    require_owner(by, citizen.seed.owner_id)
    change_state(citizen, Citizen.State.RETIRED, allowed_from=[Citizen.State.ACTIVE, Citizen.State.PAUSED])


@write()
def change_state(citizen: Citizen, state: str, *, allowed_from: Iterable[str]) -> None:
    citizen.refresh_from_db(fields=["state"])
    if citizen.state not in {state, *allowed_from}:
        raise _not_active(citizen)
    citizen.state = state
    citizen.save(update_fields=["state"])
    if state == Citizen.State.ACTIVE:
        damage.clear_note(citizen)
    emit("moods", citizens=[citizen.pk])


def require_able(citizen: Citizen, perk: str) -> None:
    """Bring the citizen up to date, and refuse unless it is active and has the perk."""
    citizen.refresh_from_db()
    if citizen.state != Citizen.State.ACTIVE:
        raise _not_active(citizen)
    if not citizen.has_perk(perk):
        message = f"{citizen.name} needs to be a {PERK_LEVELS[perk].title} for that ({perk})."
        raise Refusal("level_too_low", message, status=403)


def clean_topics(topics: Iterable[str], field: str = "topics") -> list[str]:
    cleaned = clean_list(field, topics, most=MAX_TOPICS, limit=60)
    return list(dict.fromkeys(" ".join(topic.lower().split()) for topic in cleaned))


def _not_active(citizen: Citizen) -> Refusal:
    return Refusal(f"citizen_{citizen.state}", f"{citizen.name} is {citizen.state}.", status=409)


def _assign(citizen: Citizen, settings: dict[str, Any]) -> None:
    if unknown := sorted(set(settings) - set(SETTINGS)):
        raise InvalidField(unknown[0], "this is not a setting of a citizen.")
    for name, value in settings.items():
        setattr(citizen, name, value)
    citizen.topics = clean_topics(citizen.topics)
    citizen.cadence = storable(str(citizen.cadence))
    require_valid(citizen)


def is_taken(handle: str) -> bool:
    return handle in RESERVED_HANDLES or Citizen.objects.filter(handle=handle).exists()


def _free_handle(name: str) -> str:
    stem = slugify(name)[:22].strip("-_") or "citizen"
    if not is_taken(stem):
        return stem
    start = Citizen.objects.filter(handle__startswith=f"{stem}-").count() + 2
    return next(handle for n in count(start) if not is_taken(handle := f"{stem}-{n}"))
