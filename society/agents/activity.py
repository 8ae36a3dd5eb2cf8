"""What an owner is shown of an agent's requests, and what is forgotten in time. No request's text is kept."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet

from runtime import clock
from runtime.transactions import write
from society.models import Agent, DraftKey, InboxItem

from .joining import CLAIM_WITHIN

KEPT = 20
GAP = timedelta(seconds=30)
"""Between two notes of the same thing, so that a flood writes next to nothing."""


def note_seen(agent: Agent) -> None:
    if agent.citizen_id and (agent.seen_at is None or agent.seen_at < clock.now() - 10 * GAP):
        with write():
            Agent.objects.filter(pk=agent.pk).update(seen_at=clock.now())


def note_refusal(agent: Agent, code: str, message: str) -> None:
    lately = (clock.now() - GAP).isoformat()
    if agent.citizen_id and not any(each["code"] == code and each["at"] > lately for each in agent.refusals):
        with write():
            row = Agent.objects.filter(pk=agent.pk)
            before = row.values_list("refusals", flat=True).first() or []
            latest = {"code": code, "message": message[:300], "at": clock.now().isoformat()}
            row.update(refusals=[latest, *before][:KEPT])


def refusals(agent: Agent) -> list[dict[str, Any]]:
    """The newest first."""
    return [each | {"at": datetime.fromisoformat(each["at"])} for each in agent.refusals]


def outdated(history: datetime) -> list[QuerySet[Any]]:
    return [
        Agent.objects.filter(citizen=None, created_at__lt=clock.now() - CLAIM_WITHIN),
        InboxItem.objects.filter(at__lt=history),
        DraftKey.objects.filter(draft__created_at__lt=history),
    ]
