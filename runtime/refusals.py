"""The one way an action says no. Pages, the API and commands each show it in their own form."""

from typing import TypeVar

from django.db.models import Model, QuerySet

Row = TypeVar("Row", bound=Model)


class Refusal(Exception):
    """A request that breaks a rule: a stable `code` for programs and a sentence for people."""

    def __init__(self, code: str, message: str, *, status: int = 400, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.status = 429 if retry_after is not None else status
        self.retry_after = retry_after


def not_found(what: str) -> Refusal:
    """What the caller may not see is refused exactly like what does not exist."""
    return Refusal("not_found", f"There is no such {what}.", status=404)


def one(rows: QuerySet[Row], what: str) -> Row:
    if (row := rows.first()) is None:
        raise not_found(what)
    return row


def database_unavailable() -> Refusal:
    message = "The database is not answering, or has no room. Try again in a moment."
    return Refusal("database_unavailable", message, status=503)


def forbidden(message: str) -> Refusal:
    return Refusal("forbidden", message, status=403)
