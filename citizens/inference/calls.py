"""Asking a model by name, and a seed's models in turn."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from accounts.models import User
from citizens.models import Citizen, ModelCall, Seed
from runtime.llm import current
from runtime.llm.base import Completion, LanguageModel, ModelError, NoTools, Refused, Request
from runtime.models import Network, Status

from . import health, ledger
from .availability import Availability
from .budgets import OverBudget
from .ledger import Judge, unusable

NO_TOOLS = "The model's server says that it cannot call tools."
REFUSED = "The model refused this request."
UNREACHED = "The model could not be reached."

Prompt = Callable[[LanguageModel], Sequence[Request]]


class NoneCallable(ModelError):
    """Every model of the seed is resting, so none was asked."""


class Answer(NamedTuple):
    model: str
    requests: Sequence[Request]
    completions: list[Completion]


def write_for(
    seed: Seed, prompt: Prompt, purpose: str, *, citizen: Citizen | None = None, judge: Judge = unusable
) -> Answer:
    """From its primary model, or else the first fallback that says anything. Raises the last ModelError."""
    availability = Availability(Network.current())
    result: Answer | ModelError = NoneCallable("No model can be called now.")
    if reason := availability.shortfall(availability.hierarchy(seed).primary, seed.owner_id):
        result = OverBudget(reason)
    for name in availability.writers(seed):
        if availability.status(name).state == Status.State.FAILED and not current.take_turn(name):
            continue
        try:
            result = ask(name, prompt, purpose, citizen=citizen, owner=seed.owner, judge=judge)
        except ModelError as error:
            result = error
        else:
            if not unusable(result.completions):
                break
    if isinstance(result, ModelError):
        raise result
    return result


def ask(
    name: str,
    prompt: Prompt,
    purpose: str,
    *,
    citizen: Citizen | None,
    owner: User | None,
    judge: Judge = unusable,
) -> Answer:
    """An answer that `judge` faults is still returned, unless the model then fails its trial."""
    judge = cache(judge)
    with current.watching(name) as watch:
        requests = prompt(watch.model)
        try:
            answers = ledger.call(watch.model, requests, purpose, citizen=citizen, owner=owner, judge=judge)
        except Refused:
            health.after_a_miss(watch, purpose)
            raise
        if judge(tuple(answers)):
            health.after_a_miss(watch, purpose)
        return Answer(name, requests, answers)


def for_owner(error: ModelError) -> str:
    """A fault's own words may name a server, so they are for staff."""
    if isinstance(error, OverBudget):
        return str(error)
    if isinstance(error, health.OfNoUse):
        return "The model gives no usable answers."
    if isinstance(error, NoTools):
        return NO_TOOLS
    return REFUSED if isinstance(error, Refused) else UNREACHED


def why_unanswered(call: ModelCall, reader: User) -> str:
    """As `for_owner`, of a call on the record."""
    reasons: dict[str, str] = {
        ModelCall.Outcome.UNFINISHED: "It is under way or was cut short, and counts at its worst case.",
        ModelCall.Outcome.ANSWERED: call.fault,
        ModelCall.Outcome.REFUSED: REFUSED,
        ModelCall.Outcome.FAILED: UNREACHED,
    }
    return call.fault if reader.is_staff and call.fault else reasons.get(call.outcome, "")
