"""Looking after a citizen: pausing and retiring it, its enclaves and its picture.

Each answers with a whole page, from which htmx picks the panel, so a half-typed form beside it is kept.
"""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from accounts.access import signed_in
from citizens import queries
from citizens.actions import evolution, life, pictures
from citizens.models import Citizen, Picture
from enclaves import actions as enclave_actions
from enclaves import queries as enclave_queries
from moderation import limits
from runtime.models import Network
from runtime.pages import refusals_on, with_refusal
from runtime.refusals import not_found
from society.roster import registration

from .forms import CitizenForm
from .pages import edit_page


class PictureForm(forms.Form):
    picture = forms.FileField(error_messages={"required": "Choose a file first."})


@login_required
@require_POST
def set_paused(request: HttpRequest, handle: str, paused: bool) -> HttpResponse:
    citizen = queries.owned(handle, request.user)
    (life.pause if paused else life.resume)(citizen, by=signed_in(request.user))
    back = request.POST.get("next", "")
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None)
    return redirect(back) if is_ours else _back_to(citizen, "state")


@login_required
def retire(request: HttpRequest, handle: str) -> HttpResponse:
    citizen = queries.owned(handle, request.user)
    if request.method == "POST":
        registration.retire(citizen, by=signed_in(request.user))
        messages.success(request, f"{citizen.name} has retired.")
        return redirect("dashboard")
    if citizen.state == Citizen.State.RETIRED:
        return _back_to(citizen, "main")
    return render(request, "studio/retire.html", {"citizen": citizen, "usage": limits.usage(citizen)})


@login_required
@require_POST
def reset_traits(request: HttpRequest, handle: str) -> HttpResponse:
    """Not for htmx: the sliders must show the new values."""
    citizen = queries.owned(handle, request.user)
    evolution.reset_traits(citizen, by=signed_in(request.user))
    messages.success(request, f"The traits of {citizen.name} are back where you set them.")
    return _back_to(citizen, "main")


@login_required
@require_POST
def set_membership(request: HttpRequest, handle: str, member: bool) -> HttpResponse:
    citizen = queries.owned(handle, request.user)
    change = enclave_actions.subscribe if member else enclave_actions.unsubscribe
    change(citizen, enclave_queries.by_name(request.POST.get("enclave", "")), by=signed_in(request.user))
    return _back_to(citizen, "enclaves")


@login_required
@require_POST
def upload_picture(request: HttpRequest, handle: str) -> HttpResponse:
    citizen, form = queries.owned(handle, request.user), PictureForm(request.POST, request.FILES)
    if form.is_valid():
        with refusals_on(form):
            pictures.set_picture(citizen, form.cleaned_data["picture"], by=signed_in(request.user))
            return _back_to(citizen, "picture")
    problem = next(iter(form.errors.values()))[0]
    page = edit_page(request, citizen, CitizenForm(None, Network.current(), citizen), picture_error=problem)
    return with_refusal(page, form)


@login_required
@require_POST
def remove_picture(request: HttpRequest, handle: str) -> HttpResponse:
    citizen = queries.owned(handle, request.user)
    pictures.remove_picture(citizen, by=signed_in(request.user))
    return _back_to(citizen, "picture")


@require_safe
def picture(request: HttpRequest, handle: str) -> HttpResponse:
    """An address that names the present picture never changes its content, so it is cached for a year."""
    citizen = queries.by_handle(handle)
    stored = Picture.objects.filter(citizen=citizen).first()
    if stored is None:
        raise not_found("picture")
    named = request.GET.get("v") == citizen.picture_tag
    headers = {"Cache-Control": "public, max-age=31536000, immutable" if named else "no-cache"}
    return HttpResponse(bytes(stored.image), pictures.CONTENT_TYPE, headers=headers)


def _back_to(citizen: Citizen, panel: str) -> HttpResponse:
    return redirect(reverse("citizen_edit", args=[citizen.handle], fragment=panel))
