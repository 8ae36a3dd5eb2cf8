"""Who will read the texts, and the most that it can cost."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from citizens import queries
from citizens.inference import ledger
from citizens.inference.availability import refusal_for
from runtime.llm import current, prices
from runtime.llm.base import Request
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.validation import InvalidField, clean_number
from society.lab.asking.surveys import drawn
from society.writing.prompt import SERVED_MAX_TOKENS

from . import prompts
from .texts import Text, require_some

SAMPLE, MOST_READERS, MOST_HOURS = 30, 2000, 24
POST_TOKENS = 1000, 100
"""What is allowed for each post in the hours that follow, read and written."""


class Allowance(NamedTuple):
    """For one text."""

    calls: int
    tokens: int
    nanodollars: int | None


class Showing(NamedTuple):
    texts: Sequence[Text]
    readers: list[int]
    hours: float
    model: str
    allowances: list[Allowance]

    @property
    def cost(self) -> dict[str, Any]:
        calls, tokens, money = zip(*self.allowances, strict=True)
        dollars = None if None in money else float(prices.dollars(sum(money)))
        return {"calls": sum(calls), "tokens": sum(tokens), "dollars": dollars}

    def __str__(self) -> str:
        cost, count = self.cost, len(self.texts)
        money = cost["dollars"]
        price = (
            "its price is unknown"
            if money is None
            else f"at most {prices.in_words(Decimal(str(money)))}"
            if money
            else "it is free"
        )
        return (
            f"{count} text{'s' * (count > 1)} for {len(self.readers):,} readers: "
            f"about {cost['calls']:,} calls of {self.model}, and at most {cost['tokens']:,} tokens; {price}."
        )


def plan(
    texts: Sequence[Text], *, sample: int | None = None, hours: float = 0, budget: float | None = None
) -> Showing:
    """Without `budget`, it may cost as much as the network may in a day."""
    require_some(texts)
    hours, network = clean_number("hours", hours, 0, MOST_HOURS), Network.current()
    if sample is not None and not 1 <= sample <= MOST_READERS:
        raise InvalidField("sample", f"give a number from 1 to {MOST_READERS:,}.")
    if (model := current.model()) is None:
        raise refusal_for(current.NO_MODEL, "nobody could read it")
    if not (everyone := list(queries.native().order_by("pk").values_list("pk", flat=True))):
        raise Refusal("no_citizens", "There is no active citizen to read it.", status=409)
    readers = drawn(everyone, sample or SAMPLE, network.fate("sample"))
    asked = [prompts.judging("", each, model) for each in queries.citizens().filter(pk__in=readers)]
    posts, tariff, allowances = round(hours * 60 * network.drafts_per_minute), ledger.tariff_of(model), []
    for text in texts:
        pieces = prompts.pieces(text.body, model)
        summing = [prompts.summing_up(each, len(pieces)) for each in pieces]
        shown = prompts.ROOM_BYTES * 2 if pieces else _size(prompts.summing_up(text.body, 1))
        read = sum(map(_size, [*summing, *asked])) + shown * len(asked) + posts * POST_TOKENS[0]
        written = sum(each.max_tokens for each in [*summing, *asked]) + posts * POST_TOKENS[1]
        written += SERVED_MAX_TOKENS * bool(posts)  # a call starts only if its worst case fits
        calls = len(summing) + len(asked) + posts
        allowances.append(Allowance(calls, read + written, tariff(read, written) if tariff else None))
    showing = Showing(texts, readers, hours, model.name, allowances)
    limit = float(network.daily_budget) if budget is None else clean_number("budget", budget, 0, 10**6)
    if showing.cost["dollars"] is None:
        if budget is not None:
            raise InvalidField("budget", f"the price of {model.name} is unknown; set it in admin first.")
        if showing.cost["tokens"] > network.daily_token_limit:
            message = f"{showing} That is over daily_token_limit; raise it, or take a smaller sample."
            raise Refusal("budget_spent", message, status=409)
    elif showing.cost["dollars"] > limit:
        message = f"{showing} That is over the budget of ${limit:,.2f}; raise it, or take a smaller sample."
        raise Refusal("budget_spent", message, status=409)
    return showing


def _size(request: Request) -> int:
    """As the ledger reserves it."""
    return sum(len(text.encode()) + ledger.FRAMING_TOKENS for text in request.texts)
