"""Whether a model is of use.

A *miss* is a call that was refused, or whose answer held nothing usable. Its cause may lie in one citizen or
one text, which must not stop the others. So misses only lead to a *trial*, in which the model drafts a
harmless post, and only a trial finds the model at fault.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from django.db.models import Q

from citizens.models import ModelCall
from runtime import hooks
from runtime.llm import current, unwrapping
from runtime.llm.base import Completion, LanguageModel, ModelError, Refused, Request
from runtime.transactions import write
from runtime.validation import storable

from . import ledger

Outcome, Purpose = ModelCall.Outcome, ModelCall.Purpose
MISSES_BEFORE_TRIAL = 3
TRIAL_DRAFTS = 5
"""One usable draft passes. A model that loses three in ten fails one trial in 400."""

_LESS_REASONING = "Choose a model that reasons less, or turn its reasoning off on its server."
_REMEDIES = {
    unwrapping.SPENT_ON_REASONING: _LESS_REASONING,
    unwrapping.ONLY_REASONING: _LESS_REASONING,
}
_REMEDY = "Check that it is a chat model with the right template, or choose another."


class Trial(NamedTuple):
    requests: Sequence[Request]
    read: Callable[[tuple[Completion, ...]], tuple[str, str]]
    """From the answers to the draft in them, and why there is none."""


class OfNoUse(ModelError):
    """The model answers, and failed its trial."""


def try_out(model: LanguageModel) -> str:
    """What a loaded model drafts on a harmless subject. Raises ModelError if it is of no use."""
    for number in range(TRIAL_DRAFTS):
        text, miss = _draft(model, number)
        if not miss:
            return storable(text)[:200]
    raise OfNoUse(f"No usable post came in {TRIAL_DRAFTS} tries. {miss} {_REMEDIES.get(miss, _REMEDY)}")


def _draft(model: LanguageModel, number: int) -> tuple[str, str]:
    trial: Trial = hooks.trial_draft(model, number)
    read = cache(trial.read)
    try:
        answers = ledger.call(model, trial.requests, Purpose.TEST, judge=lambda answers: read(answers)[1])
    except Refused as refusal:
        remedy = "It was a harmless one, so correct the server's settings or choose another model."
        raise OfNoUse(f"{refusal} {remedy}") from None
    return read(tuple(answers))


def after_a_miss(watch: current.Watch, purpose: str) -> None:
    """Raises ModelError if this one leads to a trial that the model fails.

    Of many calls that miss at once, in whatever process, one holds the trial.
    """
    with write():
        mine = watch.is_second_chance or (_keeps_missing(watch.name, purpose) and watch.begin_trial())
    if mine:
        try_out(watch.model)
    watch.works = mine


def _keeps_missing(name: str, purpose: str) -> bool:
    """Since its last trial. Each purpose counts apart: a model may choose tools, and write nothing."""
    last = ModelCall.objects.filter(model=name[:200], purpose__in=[purpose, Purpose.TEST])
    ended = last.filter(Q(outcome__in=[Outcome.ANSWERED, Outcome.REFUSED]) | Q(purpose=Purpose.TEST))
    rows = ended.order_by("-id").values_list("purpose", "fault")[:MISSES_BEFORE_TRIAL]
    return sum(bool(fault) and was == purpose for was, fault in rows) == MISSES_BEFORE_TRIAL
