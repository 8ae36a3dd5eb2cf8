"""Tool calls in the approval queue. No card moves: new ones are added below, and only verdicts change."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count, F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from accounts.access import signed_in
from accounts.views import next_page
from runtime.pages import wants_fragment
from runtime.validation import InvalidField

from . import queries
from .actions import step_up

MOST_SHOWN = 25
_DECISIONS = {"approve": (step_up.approve, "Approved"), "deny": (step_up.deny, "Denied")}


def queue(request: HttpRequest) -> dict[str, Any]:
    """The waiting calls, but for those up to the one that an open page has last been given."""
    everyone, given = request.GET.get("whose") == "everyone", request.GET.get("after", "")
    after = int(given) if given.isdecimal() and len(given) < 18 else 0
    waiting = queries.waiting(queries.tool_calls(signed_in(request.user), everyone=everyone))
    calls = list(waiting.filter(pk__gt=after).order_by("id")[:MOST_SHOWN])
    return {"calls": calls, "last_call": calls[-1].pk if calls else after, "everyone": everyone}


def reviews(request: HttpRequest) -> dict[str, Any]:
    unreviewed = queries.unreviewed(queries.tool_calls(signed_in(request.user)))
    by_seed = unreviewed.values(key=F("seed__seed_id"), name=F("seed__name")).annotate(calls=Count("id"))
    return {"to_review": by_seed.order_by("-calls", "key")[:MOST_SHOWN]}


@never_cache
@login_required
def arrivals(request: HttpRequest) -> HttpResponse:
    context = queue(request)
    return render(request, "approvals/calls.html", context) if context["calls"] else HttpResponse(status=204)


@never_cache
@login_required
def verdict(request: HttpRequest, call_id: int) -> HttpResponse:
    user = signed_in(request.user)
    call = queries.tool_call_by_id(call_id, user)
    if request.method == "POST":
        if (decision := _DECISIONS.get(request.POST.get("decision", ""))) is None:
            raise InvalidField("decision", "choose approve or deny.")
        act, done = decision
        act(call, by=user)
        if not wants_fragment(request):
            messages.success(request, f"{done} {call.seed.name}’s call of {call.tool}.")
    if wants_fragment(request):
        return render(request, "approvals/verdict.html", {"call": call})
    return redirect(next_page(request) or "approvals")
