"""Showing one text to its readers, in a worker whose world is a fork."""

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.db.models import Max, Q, Sum

from citizens import queries
from citizens.actions.moods import apply_mood_delta
from citizens.inference import ledger
from citizens.inference.budgets import OverBudget
from citizens.models import Citizen, DailySpend, ModelCall
from citizens.personality import Pad
from citizens.taste import tastes
from feed import search
from feed.models import Post, Stimulus
from feed.news.item import MAX_SUMMARY
from feed.news.text import shorten
from moderation import fixed_checks
from runtime import clock
from runtime.llm import current, prices
from runtime.llm.base import Completion, LanguageModel, ModelError, Refused, Request
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.validation import storable
from runtime.words import sentences
from society.life import routing, wishes
from society.models import Wish
from society.ops import scheduler
from society.studies import worlds
from society.studies.forks.advancing import run_on
from society.studies.processes import Watch
from society.writing import briefing, checks
from society.writing.composing import draft_in

from . import prompts
from .costing import Allowance
from .texts import Text

TRIES = 4
SWING = Pad(0.3, 0.1, 0.0)
"""For a reader who is sure. Displeasure lowers the valence, and arouses as much."""


def carry_out(
    watch: Watch, *, text: list[str], readers: list[int], hours: float, allowance: list[Any], folder: str
) -> dict[str, Any]:
    model, tried = worlds.loaded_model(watch), Text(*text)
    with worlds.in_a_copy(Path(folder)), clock.virtual(scheduler.last_moment()) as virtual:
        _allow(Allowance(*allowance))
        last_call = ModelCall.objects.aggregate(id=Max("id", default=0))["id"]
        gist, share = _gist(tried.body, model, watch), 0.5 if hours else 1.0
        stimulus = _announce(tried, gist)
        citizens = list(queries.native().filter(pk__in=readers).order_by("pk"))
        fits, reactions = routing.fits(stimulus, tastes(citizens)), list[dict[str, Any]]()
        note, answer = "", Completion("", False, 0, 0)
        for citizen in citizens:
            watch(share * len(reactions) / len(citizens), f"{len(reactions)} of {len(citizens)} readers")
            try:
                answer = answer if note else _ask(model, prompts.judging(gist, citizen, model), citizen)
            except ModelError as error:
                if not reactions:
                    raise
                note = f"The model failed after {len(reactions):,} readers. {error}"
                answer = Completion("", False, 0, 0, unusable=str(error))
            reactions.append(_react(citizen, answer, stimulus, fits[citizen.pk]))
        about = Post.public().filter(Q(stimulus=stimulus) | Q(root__stimulus=stimulus))
        first = about.count()
        try:
            if hours and not note:
                run_on(virtual, hours, None, lambda done, words: watch(0.5 + done / 2, words))
        except OverBudget:
            note = "The hours that followed were cut short, to stay within the stated cost."
        except ModelError as error:
            note = f"The hours that followed were cut short. {error}"
        later = about.order_by("pk").values_list("author", "author__seed__name", "text")[first:]
        spent = ModelCall.objects.filter(pk__gt=last_call)
        return {
            "reactions": reactions,
            "later": [dict(zip(("citizen", "name", "text"), each, strict=True)) for each in later],
            "summarised": gist != tried.body,
            "note": note,
            "calls": spent.count(),
            **spent.aggregate(
                tokens=Sum("prompt_tokens", default=0) + Sum("completion_tokens", default=0),
                nanodollars=Sum("nanodollars", default=0),
            ),
        }


def _allow(allowance: Allowance) -> None:
    """The fork's own budget holds it to what was stated. Nobody is there to approve a draft."""
    DailySpend.objects.all().delete()
    dollars = prices.dollars((allowance.nanodollars or 0) + 10**5)  # stored to a hundredth of a cent
    Network.objects.update(
        **dict.fromkeys(("daily_budget", "owner_daily_budget"), dollars),
        **dict.fromkeys(("daily_token_limit", "owner_daily_token_limit"), allowance.tokens),
    )
    Citizen.objects.update(require_approval=False, quarantine_exempt=True)


def _ask(
    model: LanguageModel, request: Request, citizen: Citizen | None = None, tries: int = 1
) -> Completion:
    try:
        return ledger.call(model, [request], ModelCall.Purpose.SURVEY, citizen=citizen)[0]
    except Refused as refusal:
        return Completion("", False, 0, 0, unusable=str(refusal))
    except ModelError as error:
        if not error.retry or tries >= TRIES:
            raise
        time.sleep(min(60, error.retry_after or 2**tries))
        return _ask(model, request, citizen, tries + 1)


def _gist(body: str, model: LanguageModel, watch: Watch) -> str:
    pieces, summaries = prompts.pieces(body, model), list[str]()
    for piece in pieces:
        watch(0.0, f"Reading part {len(summaries) + 1} of {len(pieces)}")
        if (answer := _ask(model, prompts.summing_up(piece, len(pieces)))).unusable:
            raise Refusal("no_model", f"The model could not read part of the text. {answer.unusable}")
        summaries.append(" ".join(sentences(answer.text)[0]) or answer.text)
    return "\n".join(summaries) or body


def _announce(text: Text, gist: str) -> Stimulus:
    stimulus = Stimulus.objects.create(
        kind=Stimulus.Kind.NEWS,
        title=text.title,
        body=shorten(storable(gist), MAX_SUMMARY),
        source_name="A text on trial",
        priority=Stimulus.Priority.HIGH,
        routed_at=clock.now(),
    )
    search.index(stimulus)
    return stimulus


def _react(citizen: Citizen, answer: Completion, stimulus: Stimulus, fit: float) -> dict[str, Any]:
    gladness, reason = prompts.verdict(answer)
    reason, before = storable(reason)[:1000], citizen.pad.valence
    reason = " ".join(sentences(reason)[0]) or reason if answer.cut_off else reason
    if fixed_checks.faults(reason, [citizen.seed.prompt]):
        reason = ""
    if gladness:
        apply_mood_delta(citizen, (SWING.valence * gladness, SWING.arousal * abs(gladness), 0), "Read a text")
    return {
        "citizen": citizen.pk,
        "handle": citizen.handle,
        "name": citizen.name,
        "traits": citizen.traits._asdict(),
        "gladness": gladness,
        "reason": reason,
        "fault": answer.unusable,
        "mood": citizen.mood.value,
        "valence_change": round(citizen.pad.valence - before, 4),
        "replied": bool(reason) and _reply(citizen, replace(answer, text=reason), stimulus, fit),
    }


def _reply(citizen: Citizen, answer: Completion, stimulus: Stimulus, fit: float) -> bool:
    """Its reason is published if it has the urge to write, and passes the checks on any draft."""
    impulse, network = wishes.Impulse(Wish.Occasion.NEWS, fit, "high", addressed=True), Network.current()
    if wishes.urge_of(citizen, citizen.pad, impulse).total < impulse.threshold:
        return False
    enclave = briefing.enclave_on(citizen, routing.words_of(stimulus), network.fate("reaction", citizen.pk))
    brief = briefing.brief_on(citizen, "news", enclave, title=stimulus.title, body=stimulus.body)
    if text := draft_in([answer], brief, [])[0]:
        with suppress(Refusal):
            model = current.network_name()[:200]
            draft = checks.submit(
                citizen, text, enclave=enclave, stimulus=stimulus, occasion="news", model=model
            )
            return draft.post is not None
    return False
