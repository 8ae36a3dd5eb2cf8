"""Direct messages and broadcasts. They cost nothing until their reader next works."""

from typing import Any

from accounts.access import require_owner
from accounts.models import User
from runtime.live.events import emit
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import InvalidField, clean_text
from society.models.teams import Team, TeamMessage

from . import queries
from .payloads import as_text, clean_payload
from .screening import require_harmless

MAX_UNREAD = 100


@write()
def send(
    team: Team, topic: str, *, by: User, sender: str | None = None, to: str | None = None, data: Any = None
) -> list[TeamMessage]:
    """To one member, or else to every available one but the sender. With no sender it is the owner's."""
    require_owner(by, team.owner_id)
    topic, data = clean_text("topic", topic, 200), clean_payload("data", data)
    author = queries.available_member(team, sender).seed if sender else None
    if to is None:
        readers = [each for each in queries.available(team) if each.seed != author]
    elif to == sender:
        raise InvalidField("to", "a seed cannot send a message to itself.")
    else:
        readers = [queries.available_member(team, to)]
    if not readers:
        raise Refusal("no_members", "The team has no other active member to tell.", status=409)
    for reader in readers:
        if reader.inbox.filter(read_at=None).count() >= MAX_UNREAD:
            message = (
                f"{reader.seed.name} has {MAX_UNREAD} unread messages; give it work, or clear its inbox."
            )
            raise Refusal("inbox_full", message, status=409)
    require_harmless([reader.seed for reader in readers], f"{topic}\n{as_text(data)}")
    emit("team", user_id=team.owner_id, team=team.pk)
    return TeamMessage.objects.bulk_create(
        TeamMessage(team=team, sender=author, recipient=reader, topic=topic, data=data, broadcast=to is None)
        for reader in readers
    )


@write()
def clear(team: Team, *, by: User, to: str | None = None) -> int:
    """Erase one member's messages, or everyone's. How many there were."""
    require_owner(by, team.owner_id)
    return queries.messages(team, to=to).delete()[0]
