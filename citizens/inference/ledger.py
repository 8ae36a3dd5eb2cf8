"""Calling a model on the record.

A call is entered at its worst case before it is made, and corrected afterwards. So a call that is under way,
or that a crash cut short, counts in full.
"""

from collections.abc import Sequence

from accounts.models import User
from citizens.models import Citizen, ModelCall
from runtime import clock
from runtime.llm import current, prices
from runtime.llm.base import Completion, LanguageModel, ModelError, Request
from runtime.transactions import write

Outcome = ModelCall.Outcome
FRAMING_TOKENS = 32
"""Allowed for what a server wraps round each message."""


def call(
    model: LanguageModel,
    requests: Sequence[Request],
    purpose: str,
    *,
    citizen: Citizen | None = None,
    owner: User | None = None,
) -> list[Completion]:
    """Answer the candidates of one draft. Never call this inside a transaction."""
    owner = citizen.seed.owner if citizen else owner
    # The embedded model reads the prompt once for all the candidates. A server reads it for each.
    calls = [[request] for request in requests] if model.url else [list(requests)]
    return [completion for each in calls for completion in _call(model, each, purpose, citizen, owner)]


def _call(
    model: LanguageModel, requests: list[Request], purpose: str, citizen: Citizen | None, owner: User | None
) -> list[Completion]:
    entry = ModelCall(purpose=purpose, citizen=citizen, owner=owner, model=model.name[:200], estimated=True)
    # No tokenizer makes more than one token of a byte.
    read = sum(len(each.content.encode(errors="replace")) + FRAMING_TOKENS for each in requests[0].messages)
    _count(entry, model, read, sum(request.max_tokens for request in requests))
    _reserve(entry)
    try:
        completions = current.complete(requests)
    except ModelError as error:
        if not error.billed:
            entry.estimated = False
            _count(entry, model, 0, 0)
        _settle(entry, Outcome.FAILED)
        raise
    entry.estimated = any(each.estimated for each in completions)
    read = max(each.prompt_tokens for each in completions)
    _count(entry, model, read, sum(each.completion_tokens for each in completions))
    _settle(entry, Outcome.ANSWERED)
    return completions


def _count(entry: ModelCall, model: LanguageModel, read: int, written: int) -> None:
    entry.prompt_tokens, entry.completion_tokens = read, written
    entry.nanodollars = prices.cost(model, read, written)


@write()
def _reserve(entry: ModelCall) -> None:
    entry.day = clock.real_now().date()
    entry.save()


@write()
def _settle(entry: ModelCall, outcome: str) -> None:
    entry.outcome = outcome
    entry.save(update_fields=["outcome", "prompt_tokens", "completion_tokens", "estimated", "nanodollars"])
