"""News and signals: the list of them, and the story of each."""

from typing import Any
from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from django_htmx.http import HTMX_STOP_POLLING

from accounts.models import Viewer
from feed.models import Signal, Stimulus
from feed.news.text import web_link
from feed.provenance.stored import provenances
from feed.queries import stimuli
from runtime import clock
from runtime.pages import wants_fragment
from runtime.validation import InvalidField
from society.life.queries import Reached, reached_by
from society.life.routing import NEWS_SHELF_LIFE
from society.life.signals import LIFETIME, REACH

STAGE_WORDS = {
    "queued": "Waiting for the model",
    "writing": "Writing",
    "awaiting_approval": "Awaiting approval",
    "waiting_turn": "Approved, waiting its turn",
    "responded": "Responded",
    "declined": "Not published",
    "silent": "Stayed silent",
}
# The stages that can still lead to a response, the most telling first: for one citizen, and for several.
_UNDER_WAY = {
    "writing": ("is writing a response", "are writing responses"),
    "queued": ("wants to respond, and is waiting for the model", "are waiting for the model"),
    "waiting_turn": ("has a response waiting its turn", "have responses waiting their turn"),
    "awaiting_approval": ("has a draft awaiting its owner's approval", "have drafts awaiting approval"),
}


@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    kind = request.GET.get("kind", "")
    if kind not in ("", *Stimulus.Kind.values):
        raise InvalidField("kind", f"choose one of {', '.join(Stimulus.Kind.values)}.")
    query = request.GET.get("q", "").strip()
    page = stimuli.listing(kind=kind, query=query, cursor=request.GET.get("cursor"))
    context = {"kind": kind, "query": query, "page": page}
    return render(request, "stimuli/rows.html" if wants_fragment(request) else "stimuli/list.html", context)


@require_safe
def detail(request: HttpRequest, stimulus_id: int) -> HttpResponse:
    stimulus = stimuli.by_id(stimulus_id, request.user)
    story = _story(stimulus, request.user)
    if wants_fragment(request):
        status = 200 if story["unsettled"] else HTMX_STOP_POLLING
        return render(request, "stimuli/update.html", story, status=status)
    link, signal = web_link(stimulus.url), story["signal"]
    context = {
        **story,
        "link": link,
        "host": urlsplit(link).hostname,
        "sender": stimuli.sender_name(signal, request.user) if signal else None,
    }
    return render(request, "stimuli/detail.html", context)


def _story(stimulus: Stimulus, viewer: Viewer) -> dict[str, Any]:
    signal = stimulus.signal if stimulus.kind == Stimulus.Kind.SIGNAL else None
    reached, responses = reached_by(stimulus), list(stimuli.responses(stimulus, viewer))
    unsettled = any(part.stage in _UNDER_WAY for part in reached) or _is_seeking(stimulus, signal, reached)
    return {
        "stimulus": stimulus,
        "signal": signal,
        "reached": [(part, STAGE_WORDS[part.stage]) for part in reached],
        "reach": REACH * signal.sought if signal else None,
        "responses": list(zip(responses, provenances(responses), strict=True)),
        "hidden": max(0, stimulus.response_count - len(responses)),
        "unsettled": unsettled,
        "progress": _progress(stimulus, signal, reached, unsettled),
    }


def _is_seeking(stimulus: Stimulus, signal: Signal | None, reached: list[Reached]) -> bool:
    """Whether it may yet be taken to another citizen, or refunded."""
    if signal is None:
        return stimulus.routed_at is None and clock.now() < stimulus.created_at + NEWS_SHELF_LIFE
    if signal.state != Signal.State.ANSWERED:
        return signal.state == Signal.State.OPEN
    wants_more = stimulus.response_count < signal.sought and len(reached) < REACH * signal.sought
    return wants_more and clock.now() < signal.sent_at + LIFETIME


def _progress(stimulus: Stimulus, signal: Signal | None, reached: list[Reached], unsettled: bool) -> str:
    """Where the story stands, in a sentence or two."""
    if signal and signal.state == Signal.State.REFUNDED:
        return f"Refunded: its {signal.price} credits went back to the sender. {signal.refund_reason}"
    count = stimulus.response_count
    answered = f"Answered by {count} citizen{'s' * (count != 1)}." if count else ""
    for stage, (one, several) in _UNDER_WAY.items():
        if there := sum(part.stage == stage for part in reached):
            news = f"One citizen {one}." if there == 1 else f"{there} citizens {several}."
            return f"{answered} {news}".strip()
    if not unsettled:
        return answered or ("Nobody responded." if stimulus.routed_at else "It reached no citizen.")
    if reached:
        return f"{answered or 'No response yet.'} Looking for another citizen who is free."
    if signal:
        return "Queued. Looking for a citizen who is free to answer."
    return "Queued. Citizens get news only as fast as they can answer it, so not every item reaches one."
