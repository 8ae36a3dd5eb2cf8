"""Models and what they cost, as the APIs show them."""

from datetime import date, datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, PlainSerializer

from runtime.records import Record, one_of

if TYPE_CHECKING:
    from accounts.models import User
    from citizens import models
    from runtime.models import Network

    from .availability import Availability

Dollars = Annotated[Decimal, PlainSerializer(lambda amount: f"{amount:f}", return_type=str, when_used="json")]


class LanguageModel(Record):
    name: str
    is_default: bool = Field(description="The network's own, named by WUNDERLAND_LLM.")
    state: Annotated[str, one_of("off", "preparing", "ready", "busy", "failed")] = Field(
        description="A model is ready until a call fails."
    )
    detail: str | None = Field(description="Why it is not ready. Null except for staff.")
    prompt_price: Dollars | None = Field(description="For a million tokens. Null where it is unknown.")
    completion_price: Dollars | None

    @classmethod
    def all(cls, availability: "Availability", user: "User") -> list[Self]:
        return [cls.of(name, availability, user) for name in availability.names if name != "none"]

    @classmethod
    def of(cls, name: str, availability: "Availability", user: "User") -> Self:
        from runtime.llm.prices import dollars

        status, tariff = availability.status(name), availability.tariff(name)
        return cls(
            name=name,
            is_default=name == availability.names[0],
            state=status.state,
            detail=("" if status.state == "ready" else status.detail) if user.is_staff else None,
            # From a thousand, since a very long prompt may have a higher price.
            prompt_price=dollars(1000 * tariff(1000, 0)) if tariff else None,
            completion_price=dollars(1000 * tariff(0, 1000)) if tariff else None,
        )


class Call(Record):
    id: int
    at: datetime
    purpose: Annotated[str, one_of("writing", "sample", "audit", "test", "tools", "team", "chat", "survey")]
    citizen_handle: str | None
    model: str
    outcome: Annotated[str, one_of("unfinished", "answered", "refused", "failed")]
    reason: str = Field(description="Why it has no usable answer. Staff get the server's own words.")
    prompt_tokens: int
    cached_tokens: int = Field(description="Those of the prompt that the model's cache held.")
    completion_tokens: int
    estimated: bool
    dollars: Dollars | None = Field(description="Null where the price is unknown.")

    @classmethod
    def of(cls, call: "models.ModelCall", user: "User") -> Self:
        from runtime.llm.prices import dollars

        from .calls import why_unanswered

        return cls._from(
            call,
            reason=why_unanswered(call, user),
            citizen_handle=call.citizen.handle if call.citizen else None,
            dollars=None if call.nanodollars is None else dollars(call.nanodollars),
        )


class Total(Record):
    calls: int
    prompt_tokens: int
    completion_tokens: int
    dollars: Dollars = Field(description="Of the calls whose price is known.")
    unpriced_calls: int
    estimated_calls: int

    @classmethod
    def of(cls, row: dict[str, Any]) -> Self:
        from runtime.llm.prices import dollars

        return cls(
            **row, prompt_tokens=row["read"], completion_tokens=row["written"], dollars=dollars(row["money"])
        )


class DayTotal(Total):
    day: date


class CitizenTotal(Total):
    handle: str | None = Field(description="Null for samples and tests.")
    name: str | None


class Costs(Record):
    """The whole network's for staff, and their own for an owner."""

    dollars_today: Dollars
    daily_budget: Dollars
    unpriced_tokens_today: int
    daily_token_limit: int
    notice: str = Field(description="Says so if a budget is spent.")
    days: list[DayTotal] = Field(description="The last 30 days, in UTC.")
    citizens: list[CitizenTotal] = Field(description="The 100 that cost most in those days.")

    @classmethod
    def of(cls, user: "User", network: "Network") -> Self:
        from runtime.llm.prices import dollars

        from . import costs
        from .availability import Availability

        used, limit = costs.today(user, network)
        return cls(
            dollars_today=dollars(used.nanodollars),
            daily_budget=dollars(limit.nanodollars),
            unpriced_tokens_today=used.unpriced_tokens,
            daily_token_limit=limit.unpriced_tokens,
            notice=Availability(network).spent_budget(user.pk),
            days=[DayTotal.of(row) for row in costs.by_day(user)],
            citizens=[CitizenTotal.of(row) for row in costs.by_citizen(user)],
        )
