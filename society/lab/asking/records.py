"""Surveys, as the APIs show them."""

from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field

from runtime.records import Record, one_of

if TYPE_CHECKING:
    from society import models


class Estimate(Record):
    model: str
    citizens: int
    answers: int
    tokens: int
    dollars: Decimal | None = Field(description="Null where the model's price is unknown.")

    def __str__(self) -> str:
        from runtime.llm.prices import in_words

        cost = f"about {in_words(self.dollars)}" if self.dollars else "free"
        cost = "at an unknown price" if self.dollars is None else cost
        count = f"{self.answers:,} answer{'s' * (self.answers != 1)}"
        return f"{count} by {self.model}: about {self.tokens:,} tokens, {cost}."


class Survey(Record):
    id: int
    questions: list[str]
    scale: list[int]
    choices: list[str]
    model: str
    state: Annotated[str, one_of("running", "stopped", "done")]
    note: str = Field(description="Why it stopped.")
    size: int = Field(description="The answers that it seeks.")
    answered: int
    created_at: datetime
    url: str

    @classmethod
    def of(cls, survey: "models.Survey") -> Self:
        return cls._from(survey, url=survey.get_absolute_url())


class Answer(Record):
    citizen: int
    citizen_handle: str
    question: str
    value: float | str | None = Field(description="A number on the scale, or the choice; else null.")
    text: str

    @classmethod
    def of(cls, answer: "models.Answer", survey: "models.Survey") -> Self:
        named = {"citizen": answer.citizen_id, "citizen_handle": answer.citizen.handle}
        return cls._from(answer, question=survey.questions[answer.question], **named)
