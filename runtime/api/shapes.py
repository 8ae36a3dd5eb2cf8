"""Request bodies and lists."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from django.db.models import Model, QuerySet
from ninja import Header
from pydantic import BaseModel, ConfigDict, Field

from runtime import paging

Item = TypeVar("Item")
Row = TypeVar("Row", bound=Model)

IDEMPOTENCY_KEY: Any = Header(  # type: ignore[type-arg]
    "", alias="Idempotency-Key", description="Sent again, it returns what it first made and charges nothing."
)


class Body(BaseModel):
    # A misspelt `private` must not send a signal in public, so an unknown field is refused.
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None = Field(description="The `cursor` of the next page; null on the last.")


class Paging(BaseModel):
    limit: int = Field(paging.DEFAULT_LIMIT, description=f"From 1 to {paging.MAX_LIMIT}.")
    cursor: str | None = Field(None, description="The previous page's `next`.")

    def page(self, rows: QuerySet[Row], record: Callable[[Row], Item], order: str = "-id") -> Page[Item]:
        return page_of(paging.paginate(rows, order, cursor=self.cursor, limit=self.limit), record)


def page_of(rows: paging.Page[Row], record: Callable[[Row], Item]) -> Page[Item]:
    return Page(items=[record(row) for row in rows.items], next=rows.next)
