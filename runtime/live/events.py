"""Publishing events, and turning them into the messages that sockets carry."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.db import connection, transaction

from runtime import bulk
from runtime.models import Event
from runtime.transactions import write

from . import wakeup

Renderer = Callable[..., dict[str, Any] | None]
_renderers: dict[str, Renderer] = {}


class Message(NamedTuple):
    id: int
    user_id: int | None
    text: str


@write(savepoint=False)
def emit(kind: str, *, user_id: int | None = None, **data: Any) -> None:
    """Tell open pages (everyone's, or one user's) once the present transaction commits."""
    Event.objects.create(kind=kind, data=data, user_id=user_id)
    transaction.on_commit(wakeup.send, robust=True)


@write()
def emit_each(kind: str, data: list[dict[str, Any]]) -> None:
    """Many events for everyone, stored together."""
    Event.objects.bulk_create([Event(kind=kind, data=each) for each in data])
    transaction.on_commit(wakeup.send, robust=True)


def renders(kind: str) -> Callable[[Renderer], Renderer]:
    """Register what turns an event's data into its message's fields, or None for a message with none.

    It runs once for all sockets, so it may show only what a visitor can see. Without one, the data is sent.
    """

    def register(renderer: Renderer) -> Renderer:
        _renderers[kind] = renderer
        return renderer

    return register


def latest_id() -> int:
    """A page notes this before it reads anything else, and its socket continues from there."""
    with connection.cursor() as cursor:  # asked for every page, and the ORM would cost more than the query
        cursor.execute("SELECT max(id) FROM runtime_event")
        return cursor.fetchone()[0] or 0


def render(event: Event) -> Message:
    fields = _renderers.get(event.kind, dict)(**event.data)
    body = {"kind": "nothing"} if fields is None else {**fields, "kind": event.kind}
    return Message(event.pk, event.user_id, bulk.as_json({**body, "event": event.pk}))
