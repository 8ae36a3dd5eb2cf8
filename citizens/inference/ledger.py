"""Calling a model on the record, and within the budgets.

A call is entered at its worst case before it is made, and corrected afterwards. So a call that is under way,
or that a crash cut short, counts in full.
"""

from collections.abc import Callable, Sequence

from accounts.models import User
from citizens.models import Citizen, ModelCall
from runtime.llm import prices, urgency
from runtime.llm.base import (
    UNCACHED,
    Cached,
    Completion,
    LanguageModel,
    ModelError,
    NoFault,
    Refused,
    Request,
    Throttled,
)
from runtime.llm.faults import NoSystemRole
from runtime.models import AllowedModel, Network
from runtime.transactions import write

from . import budgets, places
from .budgets import OverBudget, Spend

Outcome = ModelCall.Outcome
AWAITED = (ModelCall.Purpose.CHAT, ModelCall.Purpose.SAMPLE, ModelCall.Purpose.TEST)
FRAMING_TOKENS = 32
"""Allowed for what a server wraps round each message."""
TOOL_PROMPT_TOKENS = 1000
"""Allowed for the instructions that a server adds when tools are offered."""

Judge = Callable[[tuple[Completion, ...]], str]
"""Why none of a call's answers can be used, in a sentence for its owner; nothing if one can."""


def unusable(completions: Sequence[Completion]) -> str:
    return completions[0].unusable if all(each.unusable for each in completions) else ""


def tariff_of(model: LanguageModel) -> prices.Tariff | None:
    return prices.tariff(model, AllowedModel.objects.filter(name=model.name).first())


def call(
    model: LanguageModel,
    requests: Sequence[Request],
    purpose: str,
    *,
    citizen: Citizen | None = None,
    owner: User | None = None,
    judge: Judge = unusable,
) -> list[Completion]:
    """Have a loaded model answer the candidates of one draft. Never call this inside a transaction."""
    # The embedded model reads the prompt once for all the candidates. A server reads it for each.
    calls = [[request] for request in requests] if model.url else [list(requests)]
    payer = citizen.seed.owner if citizen else owner

    def make(each: list[Request]) -> list[Completion]:
        entry = ModelCall(purpose=purpose, citizen=citizen, owner=payer, model=model.name[:200])
        return _call(model, each, entry, judge)

    completions = []
    for each in calls:
        try:
            completions += make(each)
        except NoSystemRole:
            completions += make(each)
    return completions


def _call(model: LanguageModel, requests: list[Request], entry: ModelCall, judge: Judge) -> list[Completion]:
    tariff = tariff_of(model)
    # No tokenizer makes more than one token of a byte.
    read = sum(len(text.encode(errors="replace")) + FRAMING_TOKENS for text in requests[0].texts)
    read += TOOL_PROMPT_TOKENS if requests[0].functions else 0
    entry.day = budgets.day_for(model, tariff)
    reserved = _count(entry, tariff, read, sum(request.max_tokens for request in requests), estimated=True)
    _reserve(entry, reserved)
    try:
        with urgency.of(urgency.Urgency.PERSON if entry.purpose in AWAITED else urgency.now()):
            completions = places.complete(model, requests)
    except ModelError as error:
        entry.outcome = Outcome.REFUSED if isinstance(error, Refused) else Outcome.FAILED
        entry.fault = str(error)
        _settle(entry, reserved, reserved if error.billed else _count(entry, tariff, 0, 0, estimated=False))
        if error.retry and not isinstance(error, Throttled) and _later_calls_were_answered(entry):
            raise NoFault(str(error)) from None
        raise
    read = max(each.prompt_tokens for each in completions)
    written = sum(each.completion_tokens for each in completions)
    estimated = any(each.estimated for each in completions)
    spent = _count(entry, tariff, read, written, completions[0].cached, estimated=estimated)
    entry.outcome, entry.fault = Outcome.ANSWERED, judge(tuple(completions))
    _settle(entry, reserved, spent)
    return completions


def _later_calls_were_answered(entry: ModelCall) -> bool:
    """Then it hung or broke by itself, and the model needs no rest."""
    return ModelCall.objects.filter(pk__gt=entry.pk, model=entry.model, outcome=Outcome.ANSWERED).exists()


def _count(
    entry: ModelCall,
    tariff: prices.Tariff | None,
    read: int,
    written: int,
    cached: Cached = UNCACHED,
    *,
    estimated: bool,
) -> Spend:
    spend = budgets.spend_of(tariff, read, written, cached)
    entry.cached_tokens = cached.read
    entry.prompt_tokens, entry.completion_tokens, entry.estimated = read, written, estimated
    entry.nanodollars = spend.nanodollars if tariff else None
    return spend


@write()
def _reserve(entry: ModelCall, worst: Spend) -> None:
    if any(worst):
        limited = entry.owner_id if entry.owner and not entry.owner.is_staff else None
        if reason := budgets.shortfall(Network.current(), limited, budgets.spent_on(entry.day), worst):
            raise OverBudget(reason)
        budgets.add(entry.day, entry.owner_id, worst)
    entry.save()


@write()
def _settle(entry: ModelCall, reserved: Spend, spent: Spend) -> None:
    counts = ["prompt_tokens", "cached_tokens", "completion_tokens", "estimated", "nanodollars"]
    entry.save(update_fields=["outcome", "fault", *counts])
    budgets.add(entry.day, entry.owner_id, Spend(*(a - b for a, b in zip(spent, reserved, strict=True))))
