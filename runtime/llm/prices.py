"""What tokens cost. Money is counted in billionths of a dollar, so that sums are exact."""

import math
from contextlib import suppress
from decimal import Decimal

from runtime.models import AllowedModel

from .base import LanguageModel

DOLLAR = 10**9
PRICE_LISTS = {"openai": "openai", "anthropic": "anthropic", "gemini": "google", "openrouter": "openrouter"}


def cost(model: LanguageModel, prompt_tokens: int, completion_tokens: int) -> int | None:
    """At the admin's price, else the listed one. None where neither is known."""
    match (
        AllowedModel.objects.filter(name=model.name).values_list("prompt_price", "completion_price").first()
    ):
        case (Decimal() as reading, Decimal() as writing):
            return math.ceil((reading * prompt_tokens + writing * completion_tokens) * DOLLAR / 10**6)
    return 0 if model.free else _listed(model, prompt_tokens, completion_tokens)


def _listed(model: LanguageModel, prompt_tokens: int, completion_tokens: int) -> int | None:
    # Imported here for its memory. It reads the prices that it was packaged with, and never goes online.
    from genai_prices import Usage, calc_price

    provider, _, name = model.name.partition(":")
    usage = Usage(input_tokens=prompt_tokens, output_tokens=completion_tokens)
    if provider in PRICE_LISTS:
        with suppress(LookupError):
            return math.ceil(calc_price(usage, name, provider_id=PRICE_LISTS[provider]).total_price * DOLLAR)
        return None
    with suppress(LookupError):
        return math.ceil(calc_price(usage, name, provider_api_url=model.url).total_price * DOLLAR)
    # An unknown server may be a proxy for the maker of a model of this name.
    with suppress(LookupError):
        return math.ceil(calc_price(usage, name).total_price * DOLLAR)
    return None
