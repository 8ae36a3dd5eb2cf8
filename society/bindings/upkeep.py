from datetime import datetime
from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import Q, QuerySet

from accounts.models import User
from society.models.bindings import Binding, ChatTurn, Delivery


def erase(user: User) -> None:
    bindings = Binding.objects.filter(seed__owner=user)
    ids = [str(pk) for pk in bindings.values_list("pk", flat=True)]
    logged = LogEntry.objects.filter(
        content_type=ContentType.objects.get_for_model(Binding), object_id__in=ids
    )
    logged.update(object_repr="Erased")
    bindings.delete()
    ChatTurn.objects.filter(Q(person=user) | Q(seed__owner=user)).delete()


def outdated(history: datetime) -> list[QuerySet[Any]]:
    return [
        Delivery.objects.filter(created_at__lt=history).exclude(state=Delivery.State.QUEUED),
        ChatTurn.objects.filter(created_at__lt=history),
    ]
