"""What account deletion and retention remove."""

import re
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from accounts.models import User
from moderation.models import Draft, ToolCall
from society.models.tools import Errand


def forget(name: str) -> None:
    """Remove what other seeds' tools and tasks quoted from the citizen of this name."""
    quoting = ToolCall.objects.filter(result__regex=rf"(^|\n){re.escape(name)}, \d{{4}}-")
    Draft.objects.filter(wish__errand__in=quoting.values("errand")).update(prompt=[])
    quoting.update(result="")
    lead = f"Reply to {name}, who wrote:"
    ToolCall.objects.filter(about__startswith=lead).update(about="")
    Errand.objects.filter(task__startswith=lead).update(task="")


def erase(user: User) -> None:
    ToolCall.objects.filter(seed__owner=user).delete()
    Errand.objects.filter(seed__owner=user).delete()


def outdated(history: datetime) -> list[QuerySet[Any]]:
    """A call that had any effect, or that an owner was asked about, is kept for good."""
    over = Errand.objects.filter(created_at__lt=history, state=Errand.State.OVER)
    under_way = Errand.objects.exclude(state=Errand.State.OVER).values("pk")
    passing = ToolCall.objects.filter(created_at__lt=history).exclude(tier__gt=1)
    return [over, passing.exclude(errand__in=under_way)]
