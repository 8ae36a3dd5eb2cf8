"""Asking a model by name, and a seed's models in turn."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from accounts.models import User
from citizens.models import Citizen, ModelCall, Seed
from runtime.llm import current
from runtime.llm.base import Completion, LanguageModel, Message, ModelError, NoTools, Refused, Request
from runtime.models import Network
from runtime.validation import storable

from . import ledger
from .availability import Availability
from .budgets import OverBudget

REFUSALS_BEFORE_TEST = 3
NO_TOOLS = "The model's server says that it cannot call tools."
REFUSED = "The model refused this request."
UNREACHED = "The model could not be reached."

Prompt = Callable[[LanguageModel], Sequence[Request]]


class Answer(NamedTuple):
    model: str
    requests: Sequence[Request]
    completions: list[Completion]


def write_for(seed: Seed, prompt: Prompt, purpose: str, *, citizen: Citizen | None = None) -> Answer:
    """From its primary model, or else the first fallback that answers. Raises the last one's ModelError."""
    availability = Availability(Network.current())
    fault = ModelError("No model can be called now.")
    if reason := availability.shortfall(availability.hierarchy(seed).primary, seed.owner_id):
        fault = OverBudget(reason)
    for name in availability.writers(seed):
        try:
            return ask(name, prompt, purpose, citizen=citizen, owner=seed.owner)
        except ModelError as error:
            fault = error
    raise fault


def ask(name: str, prompt: Prompt, purpose: str, *, citizen: Citizen | None, owner: User | None) -> Answer:
    with current.watched(name) as model:
        requests = prompt(model)
        try:
            return Answer(name, requests, ledger.call(model, requests, purpose, citizen=citizen, owner=owner))
        except Refused:
            # One text that a provider dislikes may be refused many times, and must not stop the others.
            if _keeps_refusing(model):
                try_out(model)
            raise


def try_out(model: LanguageModel) -> str:
    """Ask a loaded model something harmless. If it refuses even this, the fault is the model's."""
    request = Request((Message("user", "Say hello in one short sentence."),), 2048 if model.url else 16)
    try:
        [answer] = ledger.call(model, [request], ModelCall.Purpose.TEST)
    except Refused as refusal:
        raise ModelError(str(refusal)) from None
    if not answer.text:
        raise ModelError("The model answered with no text; it may spend all its tokens on reasoning.")
    return storable(answer.text)[:200]


def for_owner(error: ModelError) -> str:
    """A fault's own words may name a server, so they are for staff."""
    if isinstance(error, OverBudget):
        return str(error)
    if isinstance(error, NoTools):
        return NO_TOOLS
    return REFUSED if isinstance(error, Refused) else UNREACHED


def why_unanswered(call: ModelCall, reader: User) -> str:
    """As `for_owner`, of a call on the record."""
    reasons: dict[str, str] = {
        ModelCall.Outcome.UNFINISHED: "It is under way or was cut short, and counts at its worst case.",
        ModelCall.Outcome.REFUSED: REFUSED,
        ModelCall.Outcome.FAILED: UNREACHED,
    }
    return call.fault if reader.is_staff and call.fault else reasons.get(call.outcome, "")


def _keeps_refusing(model: LanguageModel) -> bool:
    last = ModelCall.objects.filter(model=model.name).order_by("-id")[:REFUSALS_BEFORE_TEST]
    return [call.outcome for call in last] == [ModelCall.Outcome.REFUSED] * REFUSALS_BEFORE_TEST
