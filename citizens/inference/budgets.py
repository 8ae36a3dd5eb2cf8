"""Daily limits on spending: in dollars where a model's price is known, and in tokens where it is not."""

from datetime import date
from typing import NamedTuple
from urllib.parse import urlsplit

from django.db.models import F

from citizens.models import DailySpend
from runtime import clock
from runtime.http import THIS_MACHINE
from runtime.llm.base import UNCACHED, Cached, LanguageModel, NoFault
from runtime.llm.prices import DOLLAR, Tariff, dollars, in_words
from runtime.models import Network

RENEWAL = "It is renewed at midnight UTC."


class OverBudget(NoFault):
    """The call was not made. The message is for anyone."""


class Spend(NamedTuple):
    nanodollars: int = 0
    unpriced_tokens: int = 0


def spend_of(tariff: Tariff | None, read: int, written: int, cached: Cached = UNCACHED) -> Spend:
    return (
        Spend(nanodollars=tariff(read, written, cached)) if tariff else Spend(unpriced_tokens=read + written)
    )


def day_for(model: LanguageModel, tariff: Tariff | None) -> date:
    """A bill comes by the real day, however fast a simulation runs.

    Only a server on this machine with no known price gets a simulated day's tokens for a simulated day.
    """
    try:
        here = urlsplit(model.url).hostname in THIS_MACHINE
    except ValueError:
        here = False
    return (clock.now() if here and tariff is None else clock.real_now()).date()


def spent_on(day: date) -> dict[int | None, Spend]:
    """By owner. The admin's tests have none."""
    rows = DailySpend.objects.filter(day=day).values_list("owner", "nanodollars", "unpriced_tokens")
    return {owner: Spend(money, tokens) for owner, money, tokens in rows}


def total(spent: dict[int | None, Spend]) -> Spend:
    return Spend(*map(sum, zip(*spent.values(), strict=True)))


def shortfall(network: Network, owner_id: int | None, spent: dict[int | None, Spend], more: Spend) -> str:
    """Which budget cannot bear `more`, as a sentence, or nothing. Give no owner for staff."""
    budgets = [("The network's", total(spent), network_limit(network))]
    if owner_id:
        budgets.append(("The owner's", spent.get(owner_id, Spend()), owner_limit(network)))
    for whose, used, limit in budgets:
        if more.nanodollars and used.nanodollars + more.nanodollars > limit.nanodollars:
            amount = in_words(dollars(limit.nanodollars))
        elif more.unpriced_tokens and used.unpriced_tokens + more.unpriced_tokens > limit.unpriced_tokens:
            amount = f"{limit.unpriced_tokens:,} tokens"
        else:
            continue
        return f"{whose} daily budget of {amount} cannot cover another call. {RENEWAL}"
    return ""


def network_limit(network: Network) -> Spend:
    return Spend(int(network.daily_budget * DOLLAR), network.daily_token_limit)


def owner_limit(network: Network) -> Spend:
    return Spend(int(network.owner_daily_budget * DOLLAR), network.owner_daily_token_limit)


def add(day: date, owner_id: int | None, change: Spend) -> None:
    """In the transaction that enters or corrects the call. A correction is usually negative."""
    if any(change):
        amounts = change._asdict()
        row = DailySpend.objects.filter(day=day, owner=owner_id)
        if not row.update(**{name: F(name) + amount for name, amount in amounts.items()}):
            DailySpend.objects.create(day=day, owner_id=owner_id, **amounts)


def in_a_line(model: LanguageModel, tariff: Tariff | None, network: Network) -> str:
    """The limit that applies to this model, for start-up."""
    if tariff is None:
        return f"{network.daily_token_limit:,} tokens a day, since the price of {model.name} is unknown"
    budget = f"{in_words(network.daily_budget)} a day"
    return budget if tariff(10**6, 10**6) else f"{budget} for paid models; this one is free"
