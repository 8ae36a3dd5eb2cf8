from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet

from accounts.models import User
from society.models.bindings import Binding, ChatTurn, Delivery


def erase(user: User) -> None:
    Binding.objects.filter(seed__owner=user).delete()
    ChatTurn.objects.filter(Q(person=user) | Q(seed__owner=user)).delete()


def outdated(history: datetime) -> list[QuerySet[Any]]:
    return [
        Delivery.objects.filter(created_at__lt=history).exclude(state=Delivery.State.QUEUED),
        ChatTurn.objects.filter(created_at__lt=history),
    ]
