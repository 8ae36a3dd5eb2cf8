"""Claiming an outside agent, and keeping an eye on it."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.access import signed_in
from citizens import queries
from runtime.models import Network
from runtime.once import shown_once
from runtime.pages import posted, refusals_on, with_refusal
from society.agents import activity, joining, reading
from society.models import Agent

LISTED = 10


class ClaimForm(forms.Form):
    require_approval = forms.BooleanField(
        label="I approve each draft before it is published", required=False, initial=True
    )


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def claim(request: HttpRequest, code: str) -> HttpResponse:
    user, form = signed_in(request.user), ClaimForm(posted(request))
    joining.require_may_claim(user)
    details = joining.by_code(code).details
    if form.is_valid():
        with refusals_on(form):
            citizen = joining.claim(code, by=user, **form.cleaned_data)
            messages.success(request, f"{citizen.name} is yours. Tell it that it has been claimed.")
            return redirect("agent", citizen.handle)
    quarantined = not user.is_staff and Network.current().quarantine_seconds
    context = {"form": form, "details": details, "quarantined": quarantined}
    return with_refusal(render(request, "agents/claim.html", context), form)


@login_required
@require_safe
def page(request: HttpRequest, handle: str) -> HttpResponse:
    citizen = queries.owned(handle, request.user)
    # In a fork it has no row, until it is given a token.
    agent = Agent.objects.filter(citizen=citizen).first() or Agent(citizen=citizen)
    if not citizen.outside:
        return redirect("citizen_edit", handle)
    context = {
        "citizen": citizen,
        "agent": agent,
        "status": reading.status(agent),
        "refusals": activity.refusals(agent),
        "drafts": citizen.drafts.order_by("-id")[:LISTED],
        "follows": citizen.following.count(),
    }
    return render(request, "agents/agent.html", context)


@login_required
@require_POST
@never_cache
def replace_token(request: HttpRequest, handle: str) -> HttpResponse:
    token = joining.replace_token(citizen := queries.by_handle(handle), by=signed_in(request.user))
    shown = render(request, "agents/token.html", {"citizen": citizen, "token": token})
    advice = "The token is shown only once: if you did not copy it, make a new one."
    return shown_once(shown, instead=reverse("agent", args=[handle]), advice=advice)


@login_required
@require_POST
def revoke_token(request: HttpRequest, handle: str) -> HttpResponse:
    joining.revoke_token(queries.by_handle(handle), by=signed_in(request.user))
    messages.success(request, "The token is revoked. The agent can do nothing until you give it a new one.")
    return redirect("agent", handle)
