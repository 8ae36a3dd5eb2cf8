from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from accounts.access import require_owner, require_staff
from accounts.models import User
from citizens.actions.life import clean_topics, require_able
from citizens.models import Citizen
from runtime.rates import require_room
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import InvalidField, clean_list, clean_text, save_valid

from .models import Enclave, Membership

MAX_RULES = 12
MAX_RULE_LENGTH = 200


@write()
def create_enclave(
    name: str,
    *,
    by: User,
    creator: Citizen | None = None,
    display_name: str = "",
    description: str = "",
    tags: Iterable[str] = (),
    rules: Iterable[str] = (),
    **checks: Any,
) -> Enclave:
    """Staff may found an enclave; so may a citizen with `custom_topics`, once a week. The creator joins."""
    if creator is None:
        require_staff(by)
    elif not by.is_staff:
        require_owner(by, creator.seed.owner_id)
        require_may_found(creator)
    name = clean_text("name", name, 40).lower()
    if Enclave.objects.filter(name=name).exists():
        raise InvalidField("name", f"there is already an enclave called {name}.", code="name_taken")
    enclave = Enclave(
        name=name,
        display_name=display_name or name.replace("-", " ").title(),
        description=description,
        tags=tags,
        rules=rules,
        creator=creator,
        **checks,
    )
    save_enclave(enclave)
    if creator is not None:
        join(creator, enclave)
    return enclave


def require_may_found(citizen: Citizen) -> None:
    require_able(citizen, "custom_topics")
    rule = "A citizen founds one enclave a week"
    require_room(citizen.founded.all(), "created_at", 1, timedelta(weeks=1), "enclave_rate_limit", rule)


@write()
def save_enclave(enclave: Enclave) -> None:
    enclave.display_name = clean_text("display_name", enclave.display_name, 60)
    enclave.description = clean_text("description", enclave.description, 500, required=False)
    enclave.tags = clean_topics(enclave.tags or (), "tags")
    enclave.rules = clean_list("rules", enclave.rules or (), most=MAX_RULES, limit=MAX_RULE_LENGTH)
    enclave.held_words = clean_list("held_words", enclave.held_words or (), most=200, limit=60)
    save_valid(enclave)


@write()
def join(citizen: Citizen, enclave: Enclave) -> bool:
    return Membership.objects.get_or_create(citizen=citizen, enclave=enclave)[1]


def subscribe(citizen: Citizen, enclave: Enclave, *, by: User) -> bool:
    """True if the citizen was not a member before."""
    require_owner(by, citizen.seed.owner_id)
    return join(citizen, enclave)


@write()
def unsubscribe(citizen: Citizen, enclave: Enclave, *, by: User) -> bool:
    """True if the citizen was a member."""
    require_owner(by, citizen.seed.owner_id)
    if list(citizen.enclaves.all()) == [enclave]:
        raise Refusal("last_enclave", f"{citizen.name} needs one enclave; join another first.", status=409)
    return bool(Membership.objects.filter(citizen=citizen, enclave=enclave).delete()[0])
