from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from runtime.records import Record

if TYPE_CHECKING:
    from society import models


class Fork(Record):
    folder: str
    password: str = Field(repr=False, description="Of its `admin`.")
    citizens: int
    posts: int


class Study(Record):
    id: int
    kind: Literal["experiment", "reaction", "fork", "advance"]
    title: str
    state: Literal["running", "stopped", "done"]
    progress: float = Field(description="From 0 to 1.")
    note: str = Field(description="What it is doing, or why it stopped.")
    results: dict[str, Any]
    report: str = Field(repr=False, description="A page of HTML.")
    created_at: datetime

    @classmethod
    def of(cls, row: models.Study) -> Study:
        return cls._from(row)
