"""Accounts, as the APIs show them."""

from datetime import datetime
from typing import TYPE_CHECKING, Self

from runtime.records import Record

if TYPE_CHECKING:
    from . import models


class Account(Record):
    username: str
    is_staff: bool
    credits: int

    @classmethod
    def of(cls, user: "models.User") -> Self:
        return cls._from(user)


class CreditEntry(Record):
    id: int
    amount: int
    reason: str
    key: str
    at: datetime

    @classmethod
    def of(cls, entry: "models.CreditEntry") -> Self:
        return cls._from(entry)


class TokenEntry(Record):
    id: int
    name: str
    hint: str
    created_at: datetime

    @classmethod
    def of(cls, token: "models.ApiToken") -> Self:
        return cls._from(token)
