"""What the model was asked for, and whether its prompts grow, from the cost ledger."""

from typing import Any

from django.db.models import Avg

from citizens.models import ModelCall

from .figures import ratio

FOR_A_POST = (ModelCall.Purpose.WRITING, ModelCall.Purpose.AUDIT)


def model_calls() -> dict[str, Any]:
    second, last = _prompt_tokens(tenth=2), _prompt_tokens(tenth=10)
    return {
        "calls": ModelCall.objects.count(),
        "not_for_a_post": ModelCall.objects.exclude(purpose__in=FOR_A_POST).count(),
        "prompt_tokens_second_tenth": second,
        "prompt_tokens_last_tenth": last,
        "prompt_growth": ratio(last, second) if last and second else None,
    }


def _prompt_tokens(tenth: int) -> float | None:
    """The mean over that tenth of the answered calls for writing."""
    written = ModelCall.objects.filter(purpose=ModelCall.Purpose.WRITING, outcome=ModelCall.Outcome.ANSWERED)
    if (count := written.count()) < 10:
        return None
    calls = written.order_by("id")[count * (tenth - 1) // 10 : count * tenth // 10]
    return float(round(calls.aggregate(mean=Avg("prompt_tokens"))["mean"], 1))
