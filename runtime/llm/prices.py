"""What tokens cost. Money is counted in billionths of a dollar, so that sums are exact."""

import math
from contextlib import suppress
from decimal import Decimal
from functools import cache, partial
from typing import Protocol

from runtime.models import AllowedModel

from .base import UNCACHED, Cached, LanguageModel
from .providers import HOSTED

DOLLAR = 10**9


class Tariff(Protocol):
    def __call__(self, read: int, written: int, cached: Cached = UNCACHED) -> int:
        """From the tokens of a prompt and of its completion to their cost, rounded up."""


def tariff(model: LanguageModel, allowed: AllowedModel | None) -> Tariff | None:
    """The admin's price, else the listed one. None where neither is known."""
    if allowed and allowed.prompt_price is not None and allowed.completion_price is not None:
        return partial(_flat, allowed.prompt_price, allowed.completion_price)
    if model.free:
        return partial(_flat, Decimal(0), Decimal(0))
    provider, _, name = model.name.partition(":")
    price_list = _price_list(provider, name, model.url)
    return partial(_listed, price_list, name) if price_list else None


def dollars(nanodollars: int) -> Decimal:
    return Decimal(nanodollars) / DOLLAR


def in_words(amount: Decimal) -> str:
    """Cents for a sum, and two figures for the fraction of a cent that one call costs."""
    if amount == amount.quantize(Decimal("0.01")) or amount >= 1:
        return f"${amount:,.2f}"
    return f"${amount:.{max(4, 1 - amount.adjusted())}f}"


def _flat(reading: Decimal, writing: Decimal, read: int, written: int, cached: Cached = UNCACHED) -> int:
    return math.ceil((reading * read + writing * written) * DOLLAR / 10**6)


@cache
def _price_list(provider: str, name: str, url: str) -> str | None:
    # Imported here for its memory. It reads the prices that it was packaged with, and never goes online.
    from genai_prices import Usage, calc_price

    find = partial(calc_price, Usage(input_tokens=1, output_tokens=1), name)
    # An unknown server may be a proxy for the maker of a model of this name.
    ways = (
        [partial(find, provider_id=HOSTED[provider].price_list)]
        if provider in HOSTED
        else [partial(find, provider_api_url=url), find]
    )
    for way in ways:
        with suppress(LookupError):
            found = way()
            # An entry without prices, such as a router that picks a model for each request, is not free.
            return found.provider.id if found.total_price or name.endswith(":free") else None
    return None


def _listed(price_list: str, name: str, read: int, written: int, cached: Cached = UNCACHED) -> int:
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=read,
        output_tokens=written,
        cache_read_tokens=cached.read,
        cache_write_tokens=cached.stored,
    )
    return math.ceil(calc_price(usage, name, provider_id=price_list).total_price * DOLLAR)
