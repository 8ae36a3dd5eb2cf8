"""From a brief to the words of a draft."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from random import Random

from citizens.inference import calls
from citizens.inference.ledger import unusable
from citizens.models import Citizen, Seed
from runtime.llm import current
from runtime.llm.base import Completion, ModelError
from runtime.words import stems

from .brief import Brief
from .checks import Dropped, best_draft
from .merit import names_itself
from .prompt import EMBEDDED, build_requests, room_for, shown_examples
from .subject import shared_phrase

RESTATED = 0.6
"""The share of its words that it may take from what it answers."""


def compose(
    seed: Seed,
    brief: Brief,
    rng: Random,
    purpose: str,
    *,
    citizen: Citizen | None = None,
    recent: Callable[[], Sequence[str]] = list,
) -> tuple[str, calls.Answer]:
    """Raises `Dropped` or `ModelError`. `recent` is read once the model has answered."""
    others = cache(recent)
    read = cache(lambda completions: draft_in(completions, brief, others()))
    answer = calls.write_for(
        seed,
        lambda model: build_requests(brief, rng, room_for(model)),
        purpose,
        citizen=citizen,
        judge=lambda completions: read(completions)[1],
    )
    text, fault = read(first := tuple(answer.completions))
    if room_for(current.named(answer.model)) is EMBEDDED and (fault or _is_weak(text, brief)):
        # Its prompt is cached, so a second try costs little.
        again = [replace(request, seed=request.seed + 1) for request in answer.requests]
        with suppress(ModelError):
            second = calls.ask(
                answer.model,
                lambda model: again,
                purpose,
                citizen=citizen,
                owner=seed.owner,
                judge=lambda more: read(first + more)[1],
            )
            text, fault = read(first + tuple(second.completions))
    if fault:
        raise Dropped(fault)
    return text, answer


def draft_in(completions: Sequence[Completion], brief: Brief, recent: Sequence[str]) -> tuple[str, str]:
    """The best draft, and why there is none."""
    try:
        return best_draft(completions, brief, recent), ""
    except Dropped as fault:
        return "", unusable(completions) or str(fault)


def _is_weak(text: str, brief: Brief) -> bool:
    """It takes up a voice example's subject, restates what it answers, or speaks of itself as of another."""
    said, heard = (
        stems(text),
        stems(" ".join([brief.title, brief.body, *(turn.text for turn in brief.thread)])),
    )
    examples = stems(" ".join(map(shared_phrase, shown_examples(brief, EMBEDDED))))
    return (
        bool(said & examples - heard) or len(said & heard) > RESTATED * len(said) or names_itself(text, brief)
    )
