"""Debates and stances, as the APIs show them."""

from datetime import datetime
from typing import TYPE_CHECKING, Self

from pydantic import Field

from runtime.records import Record

if TYPE_CHECKING:
    from feed import models


class Debate(Record):
    id: int
    claim: str
    tags: list[str]
    leanings: dict[str, float]
    counts: dict[str, int] = Field(description="Citizens `for`, `against` and `undecided`.")
    post_count: int
    stimulus: int | None = Field(description="The signal that paid for it, if any.")
    is_open: bool
    opened_at: datetime
    quiet_at: datetime
    url: str

    @classmethod
    def of(cls, debate: "models.Debate") -> Self:
        from .queries import counts

        return cls._from(
            debate, counts=counts(debate), stimulus=debate.stimulus_id, url=debate.get_absolute_url()
        )


class Stance(Record):
    debate: int
    citizen: int
    citizen_handle: str
    stance: float = Field(description="From -1, against the claim, to 1.")
    initial: float
    conviction: float

    @classmethod
    def of(cls, row: "models.Stance") -> Self:
        return cls._from(row, debate=row.debate_id, citizen=row.citizen_id, citizen_handle=row.citizen.handle)


class StanceChange(Record):
    id: int
    debate: int
    citizen: int
    citizen_handle: str
    before: float
    after: float
    post: int | None = Field(description="The post that moved it; null if it was set.")
    turned: bool = Field(description="It took a side, or left one.")
    at: datetime

    @classmethod
    def of(cls, row: "models.StanceChange") -> Self:
        ids = {"debate": row.debate_id, "citizen": row.citizen_id, "post": row.post_id}
        return cls._from(row, citizen_handle=row.citizen.handle, **ids)
