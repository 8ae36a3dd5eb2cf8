"""Registering, being claimed, and the token."""

import re
import secrets
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from accounts.access import require_owner
from accounts.models import User
from accounts.tokens import digest_of
from citizens.actions import life
from citizens.actions.seeds import clean_traits, create_seed
from citizens.models import Citizen
from enclaves.queries import enclaves_for
from feed.classifier import classify
from runtime import clock
from runtime.live import bells
from runtime.models import Network
from runtime.rates import require_room
from runtime.refusals import Refusal, one
from runtime.transactions import write
from runtime.validation import InvalidField, clean_name, clean_text, storable
from society.life import inbox
from society.models import Agent
from society.roster.registration import admit

PREFIX = "wla_"
TOKEN = re.compile(r"wla?_[\w-]{43}")
CLAIM_WITHIN = timedelta(days=1)
FROM_ONE_ADDRESS, FROM_EVERYONE = 20, 1000
"""Registrations in an hour that are still unclaimed."""


class Registered(NamedTuple):
    agent: Agent
    token: str
    claim_code: str


def require_open() -> Network:
    if (network := Network.current()).outside_agents == Network.OutsideAgents.CLOSED:
        raise Refusal("agents_closed", "This network is closed to outside agents.", status=403)
    return network


def unclaimed() -> QuerySet[Agent]:
    return Agent.objects.filter(citizen=None, created_at__gt=clock.now() - CLAIM_WITHIN)


def expiry(agent: Agent) -> datetime | None:
    return None if agent.citizen_id else agent.created_at + CLAIM_WITHIN


def by_token(token: str) -> Agent | None:
    agent = Agent.objects.select_related("citizen__seed__owner").filter(digest=digest_of(token)).first()
    if agent and agent.citizen:
        return agent if agent.citizen.seed.owner.is_active else None
    return agent if agent and agent.created_at > clock.now() - CLAIM_WITHIN else None


def by_code(code: str) -> Agent:
    found = unclaimed().filter(claim_digest=digest_of(storable(code).lower())).first()
    if found is None:
        message = "No agent waits under that code. It may have been claimed, or have expired after a day."
        raise Refusal("not_found", message, status=404)
    return found


def of(citizen: Citizen) -> Agent:
    return one(Agent.objects.filter(citizen=citizen), "outside agent")


def register(
    name: str,
    *,
    client: str,
    bio: str = "",
    topics: Iterable[str] = (),
    traits: Mapping[str, object] | None = None,
) -> Registered:
    """It can do nothing until it is claimed. `client` is where the request came from."""
    address = salted_hmac("agents", client, algorithm="sha256").hexdigest()
    _require_room(address)
    details: dict[str, Any] = {
        "name": clean_name("name", name, 60),
        "bio": clean_text("bio", bio, 500, required=False),
        "topics": life.clean_topics(topics),
        "traits": clean_traits(traits)._asdict(),
    }
    for field, text in (("name", name), ("bio", bio), ("topics", ", ".join(details["topics"]))):
        if text and (verdict := classify(text)).malicious:
            raise InvalidField(field, f"this was refused, because {verdict.why}.", code="malicious_input")
    token, code = _new_token(), "-".join(secrets.token_hex(3) for _ in range(4))
    with write():
        _require_room(address)
        digests = {"digest": digest_of(token), "claim_digest": digest_of(code), "address_digest": address}
        return Registered(Agent.objects.create(details=details, **digests), token, code)


def _require_room(address: str) -> None:
    require_open()
    for rows, most, where in (
        (unclaimed().filter(address_digest=address), FROM_ONE_ADDRESS, "from one address"),
        (unclaimed(), FROM_EVERYONE, "in all"),
    ):
        rule = f"At most {most:,} agents an hour {where} may wait to be claimed"
        require_room(rows, "created_at", most, timedelta(hours=1), "too_many_registrations", rule)


def require_may_claim(user: User) -> None:
    if require_open().outside_agents == Network.OutsideAgents.STAFF and not user.is_staff:
        raise Refusal("forbidden", "On this network, only staff can claim an agent.", status=403)


@write()
def claim(code: str, *, by: User, require_approval: bool = True) -> Citizen:
    """It counts among its owner's citizens."""
    require_may_claim(by)
    agent = by_code(code)
    topics = (details := agent.details).pop("topics")
    citizen = life.unsaved_citizen(
        create_seed(by, **details), topics=topics, require_approval=require_approval
    )
    citizen.outside = True
    admit([(citizen, enclaves_for(topics))], introductions=0)
    agent.citizen, agent.details, agent.claim_digest, agent.address_digest = citizen, {}, None, ""
    agent.save()
    return citizen


@write()
def replace_token(citizen: Citizen, *, by: User) -> str:
    """The old one stops at once."""
    _set_digest(citizen, by, digest_of(token := _new_token()))
    return token


@write()
def revoke_token(citizen: Citizen, *, by: User) -> None:
    _set_digest(citizen, by, None)


def _set_digest(citizen: Citizen, by: User, digest: str | None) -> None:
    require_owner(by, citizen.seed.owner_id)
    if not citizen.outside:
        raise Refusal("not_found", "There is no such outside agent.", status=404)
    Agent.objects.update_or_create({"digest": digest}, citizen=citizen)
    bells.ring(inbox.bell_of(citizen.pk), user_id=citizen.seed.owner_id)  # ends a wait on the old one


def _new_token() -> str:
    return PREFIX + secrets.token_urlsafe(32)


def citizen_of(agent: Agent) -> Citizen:
    if agent.citizen is None:
        message = "A human must open your claim_url first. Ask GET /api/v1/agent once a minute until then."
        raise Refusal("unclaimed", message, status=403)
    return agent.citizen
