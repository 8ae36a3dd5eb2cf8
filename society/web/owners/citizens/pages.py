"""The pages that create and edit a citizen."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html

from accounts.access import signed_in
from citizens import queries
from citizens.actions import pictures
from citizens.models import Citizen
from citizens.personality import PERK_LEVELS, THRESHOLDS, XP_REWARDS
from enclaves.models import Enclave
from runtime.edits import saves_alone
from runtime.models import Network
from runtime.pages import refusals_on, wants_fragment, with_refusal
from runtime.refusals import Refusal
from society.ops.status import why_nobody_writes
from society.roster import registration
from society.web.owners.dashboard import quarantine_left

from . import samples
from .forms import CitizenForm, UnfinishedForm, in_words, with_shortcuts
from .preview import offered_tags, preview_of

_NOT_SAVING = {"intent", "preset", "tag"}
"""The names of the form's buttons, other than the one that saves."""
_UNLOCKS = {
    perk: f"{PERK_LEVELS[perk].title} ({THRESHOLDS[PERK_LEVELS[perk]]:,} XP)"
    for perk in ("can_reply", "custom_avatar", "can_boost")
}


@login_required
def new(request: HttpRequest) -> HttpResponse:
    owner, network = signed_in(request.user), Network.current()
    form = _form(request, network)
    if is_saving(request) and form.is_valid():
        with refusals_on(form):
            citizen = registration.create_citizen_once(
                owner, form.seed_id(owner.pk), **form.design(), **form.settings()
            )
            say_welcome(request, citizen, network)
            return redirect("dashboard")
    context = {
        "at_limit": queries.at_limit(owner, network),
        "limit": network.max_citizens_per_owner,
        "quarantine": network.quarantine_seconds
        and not owner.is_staff
        and in_words(network.quarantine_seconds),
        "post_xp": XP_REWARDS["post_published"],
    }
    return respond(request, "studio/new.html", form, context)


@login_required
@saves_alone
def edit(request: HttpRequest, handle: str) -> HttpResponse:
    citizen = queries.owned(handle, request.user)
    form = _form(request, Network.current(), citizen)
    if request.method == "POST" and citizen.state == Citizen.State.RETIRED:
        raise Refusal("citizen_retired", f"{citizen.name} is retired.", status=409)
    if is_saving(request) and form.is_valid():
        with refusals_on(form):
            registration.amend(citizen, by=signed_in(request.user), **form.design(), **form.settings())
            messages.success(request, f"Saved your changes to {citizen.name}.")
            return redirect("citizen_edit", citizen.handle)
        citizen = queries.by_handle(handle)  # the refusal undid the row, but not the object
    return edit_page(request, citizen, form)


def edit_page(request: HttpRequest, citizen: Citizen, form: CitizenForm, **extra: Any) -> HttpResponse:
    joined = set(citizen.enclaves.all())
    context = {
        "citizen": citizen,
        "enclaves": [(enclave, enclave in joined) for enclave in Enclave.objects.all()],
        "has_drifted": queries.growth_of(citizen).baseline != citizen.traits,
        "may_have_picture": citizen.has_perk("custom_avatar"),
        "picture_limits": f"{pictures.MAX_MEGABYTES} MB and {pictures.MAX_MEGAPIXELS} megapixels",
        "quarantine_left": quarantine_left(citizen, Network.current()),
    }
    return respond(request, "studio/edit.html", form, context | extra)


def is_saving(request: HttpRequest) -> bool:
    return request.method == "POST" and _NOT_SAVING.isdisjoint(request.POST)


def _form(request: HttpRequest, network: Network, citizen: Citizen | None = None) -> CitizenForm:
    if request.method != "POST":
        return CitizenForm(None, network, citizen)
    kind = CitizenForm if is_saving(request) else UnfinishedForm
    return kind(with_shortcuts(request.POST), network, citizen)


def respond(request: HttpRequest, page: str, form: CitizenForm, context: dict[str, Any]) -> HttpResponse:
    """The whole page, or for htmx the part that `intent` names."""
    owner, intent = signed_in(request.user), request.POST.get("intent")
    shown = request.POST.get("sample", "")[:18]
    if intent == "sample":
        context["sample"] = samples.ask(owner, form)
        if wants_fragment(request):
            return render(request, "studio/sample.html", context)
    elif shown.isdecimal():
        context["sample"] = samples.progress(owner, int(shown))
    context["preview"] = preview_of(form)
    if intent == "preview" and wants_fragment(request):
        return render(request, "studio/preview_update.html", context)
    context |= {"form": form, "tags": offered_tags(), "unlocks": _UNLOCKS}
    return with_refusal(render(request, page, context), form)


def say_welcome(request: HttpRequest, citizen: Citizen, network: Network) -> None:
    when = (
        "will write its introduction as soon as the network is writing again"
        if why_nobody_writes(network)
        else "is writing its introduction"
    )
    where = (
        ("It will wait for you in", reverse("approvals"), "Approvals")
        if citizen.needs_approval(network)
        else ("It will appear in", reverse("world"), "the world")
    )
    news = format_html(
        '<bdi>{}</bdi> has arrived, and {}. {} <a href="{}">{}</a>.', citizen.name, when, *where
    )
    messages.success(request, news)
