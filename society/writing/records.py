"""A rehearsal, as the APIs show it."""

from pydantic import Field

from runtime.records import Record


class Rehearsal(Record):
    text: str = Field(default="", description="Empty if it was dropped.")
    dropped: str = Field(default="", description="Why a check dropped it.")
    held: list[str] = Field(default=[], description="Why it would wait for its owner, whatever its settings.")
    model: str = Field(default="", description="Who wrote it, if its wording passed.")
