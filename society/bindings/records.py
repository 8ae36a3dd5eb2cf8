from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from runtime.records import Record

from .platforms import named

if TYPE_CHECKING:
    from society.models import bindings as models


class Binding(Record):
    """Its destination is never handed out."""

    id: int
    seed_id: str
    platform: str
    warning: str = Field(description="If `platform` looks misspelt, or may not deliver what it accepts.")
    channel_id: str
    is_active: bool
    has_destination: bool
    status: Literal["ready", "failing", "no_destination", "off"]
    daily_messages: int | None = Field(description="What it answers in a day; null if it only speaks.")
    listens: bool = False
    last_error: str = Field(description="Empty again once something is delivered.")
    last_error_at: datetime | None
    last_delivered_at: datetime | None
    created_at: datetime
    signing_secret: str | None = Field(repr=False, description="A webhook's, only at the moment it is made.")

    @classmethod
    def of(cls, row: models.Binding, signing_secret: str | None = None) -> Binding:
        platform = named(row.platform)
        daily = row.daily_messages if row.is_webchat or row.listens else None
        return cls._from(
            row,
            seed_id=row.seed.seed_id,
            warning=platform.warning or platform.caveat,
            daily_messages=daily,
            signing_secret=signing_secret,
        )


class Delivery(Record):
    id: int
    binding: int
    kind: Literal["post", "message", "test", "answer"]
    post: int | None
    text: str
    state: Literal["queued", "sent", "failed", "cancelled"]
    tries: int
    error: str
    created_at: datetime
    next_try_at: datetime | None = Field(description="Set while it waits after a failure.")

    @classmethod
    def of(cls, row: models.Delivery) -> Delivery:
        due = row.next_try_at if row.state == "queued" and row.error else None
        return cls._from(row, binding=row.binding_id, post=row.post_id, text=row.words, next_try_at=due)


class ChatTurn(Record):
    id: int
    text: str
    state: Literal["waiting", "answered", "failed", "erased"]
    answer: str
    mood: str = Field(description="The mood that the seed answered in.")
    error: str
    created_at: datetime

    @classmethod
    def of(cls, row: models.ChatTurn) -> ChatTurn:
        return cls._from(row)
