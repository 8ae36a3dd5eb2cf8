"""The approval queue and its history. `static/js/approvals.js` drives the same forms from the keyboard."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.access import signed_in
from accounts.models import User
from accounts.views import next_page
from citizens.models import Citizen
from feed.models import MAX_POST_LENGTH
from runtime.pages import wants_fragment
from runtime.paging import paginate
from runtime.refusals import Refusal, not_found
from runtime.transactions import write
from runtime.validation import InvalidField

from . import call_views, queries
from .actions import drafts as actions
from .models import Draft
from .templatetags.drafts import outcome, standing, time_left

UNDO_SECONDS = 4
MOST_AT_ONCE = 300
OUTCOMES = {"approved": "Waiting", "published": "Published", "rejected": "Rejected", "expired": "Expired"}


def _everyone(request: HttpRequest) -> bool:
    return request.GET.get("whose") == "everyone"


def _queue(request: HttpRequest) -> dict[str, Any]:
    everyone = _everyone(request)
    pending = queries.pending(signed_in(request.user), everyone=everyone)
    return {
        "page": paginate(pending, "id", cursor=request.GET.get("cursor")),
        "total": pending.count(),
        "everyone": everyone,
        "back": reverse("approvals", query={"whose": "everyone"} if everyone else None),
        "limit": MAX_POST_LENGTH,
    }


def _aftermath(request: HttpRequest) -> dict[str, Any]:
    user, everyone = signed_in(request.user), _everyone(request)
    return {
        "waiting": queries.waiting_their_turn(user, everyone=everyone)[:25],
        "decided": queries.just_decided(user, everyone=everyone)[:5],
    }


def _named(request: HttpRequest, fields: QueryDict) -> list[Draft]:
    """The drafts that a request names, oldest first. One that is not the user's refuses them all."""
    user, ids = signed_in(request.user), set(fields.getlist("draft"))
    if len(ids) > MOST_AT_ONCE:
        raise Refusal("too_many_drafts", f"Choose at most {MOST_AT_ONCE} drafts at once.")
    numbers = [int(text) for text in ids if text.isdecimal() and len(text) < 18]
    found = list(queries.drafts(user, everyone=user.is_staff).filter(pk__in=numbers).order_by("id"))
    if len(found) < len(ids):
        raise not_found("draft")
    return found


def _report(draft: Draft) -> dict[str, Any]:
    state = standing(draft)
    return {
        "id": draft.pk,
        "state": state,
        "outcome": outcome(draft),
        "text": draft.text,
        "edited": draft.edited,
        "left": time_left(draft),
        "held_up": state == Draft.State.EXPIRED or (state == Draft.State.APPROVED and bool(draft.reason)),
        "final": state != Draft.State.EXPIRED and draft.due_at is None,
    }


@never_cache
@login_required
def queue(request: HttpRequest) -> HttpResponse:
    has_citizens = Citizen.objects.filter(seed__owner=signed_in(request.user)).exists()
    context: dict[str, Any] = {"has_citizens": has_citizens, "undo_seconds": UNDO_SECONDS}
    context |= call_views.queue(request) | call_views.reviews(request)
    return render(request, "approvals/queue.html", _queue(request) | _aftermath(request) | context)


@never_cache
@login_required
def changes(request: HttpRequest) -> HttpResponse:
    """For an open queue: how the drafts that it names stand now, and the ones that it lacks."""
    context = _queue(request)
    shown = _named(request, request.GET)
    lacking = [draft for draft in context["page"].items if draft not in shown]
    return JsonResponse(
        {
            "drafts": [_report(draft) for draft in shown],
            "cards": [
                render_to_string("approvals/draft.html", context | {"draft": draft}, request)
                for draft in lacking
            ],
            "total": context["total"],
            "next": context["page"].next,
            "aftermath": render_to_string("approvals/aftermath.html", context | _aftermath(request), request),
        }
    )


def _decision(request: HttpRequest) -> Callable[[Draft], Draft]:
    user, form = signed_in(request.user), request.POST
    undo_seconds = UNDO_SECONDS if wants_fragment(request) else 0
    match form.get("decision"):
        case "approve":
            return partial(_approve, form=form, by=user, undo_seconds=undo_seconds)
        case "reject":
            return partial(actions.reject, by=user, reason=form.get("reason", ""), undo_seconds=undo_seconds)
        case "undo":
            return partial(actions.undo, by=user)
        case "revive":
            return partial(actions.revive, by=user)
        case "restore":
            return partial(actions.restore, by=user)
    raise InvalidField("decision", "choose approve, reject, undo, revive or restore.")


@write()
def _approve(draft: Draft, *, form: QueryDict, by: User, undo_seconds: int) -> Draft:
    """Only a text that the page showed, as its `seen` fields say. The editor's form also revives."""
    draft.refresh_from_db()
    known = [text.split() for text in (*form.getlist("seen"), form.get("text", ""))]
    if "seen" in form and draft.text.split() not in known and draft.state == Draft.State.PENDING:
        message = "It was edited elsewhere, and reads as shown here. Approve again if you still want to."
        raise Refusal("draft_changed", message, status=409)
    if "revive" in form and standing(draft) == Draft.State.EXPIRED:
        actions.revive(draft, by=by)
    return actions.approve(draft, by=by, text=form.get("text"), undo_seconds=undo_seconds)


@login_required
@require_POST
def decide(request: HttpRequest) -> HttpResponse:
    """Each draft is decided by itself, so one that is refused holds up no other."""
    act, chosen = _decision(request), _named(request, request.POST)
    if "text" in request.POST and len(chosen) > 1:
        raise InvalidField("text", "edit one draft at a time.")
    refused: dict[Draft, Refusal] = {}
    for draft in chosen:
        try:
            act(draft)
        except Refusal as refusal:
            refused[draft] = refusal
            draft.refresh_from_db()
    if wants_fragment(request):
        reports = [_report(d) | {"problem": refused[d].message if d in refused else ""} for d in chosen]
        return JsonResponse({"drafts": reports})
    if refused and (request.POST.get("text") is not None or request.POST.get("reason")):
        return _try_again(request, *refused.popitem())
    if not chosen:
        messages.error(request, "Select a draft first.")
    for draft in chosen:
        whose = f"{draft.citizen.name}’s draft (@{draft.citizen.handle})"
        if draft in refused:
            messages.error(request, f"{whose}: {refused[draft].message}")
        else:
            words = "Back in the queue." if draft.state == Draft.State.PENDING else outcome(draft)
            words = "Its text is restored." if request.POST["decision"] == "restore" else words
            messages.success(request, f"{whose}. {words}")
    return redirect(next_page(request) or "approvals")


def _try_again(request: HttpRequest, draft: Draft, refusal: Refusal) -> HttpResponse:
    """The draft alone, with what was typed."""
    context = {
        "draft": draft,
        "problem": refusal.message,
        "typed": request.POST.dict(),
        "back": next_page(request) or reverse("approvals"),
        "limit": MAX_POST_LENGTH,
    }
    response = render(request, "approvals/try_again.html", context, status=refusal.status)
    response["X-Refusal"] = refusal.code
    return response


@never_cache
@login_required
def history(request: HttpRequest) -> HttpResponse:
    everyone, state = _everyone(request), request.GET.get("state", "")
    user, cursor = signed_in(request.user), request.GET.get("cursor")
    if state and state not in OUTCOMES:
        raise InvalidField("state", f"choose one of {', '.join(OUTCOMES)}.")
    context = {
        "page": queries.history(user, everyone=everyone, state=state, cursor=cursor),
        "everyone": everyone,
        "state": state,
        "outcomes": OUTCOMES,
        "back": request.get_full_path(),
    }
    return render(request, "approvals/history.html", context)
