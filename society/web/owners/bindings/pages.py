"""An owner's pages for a seed's bindings."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.access import signed_in
from citizens.models import Seed
from citizens.queries import owned_seed
from runtime.once import shown_once
from runtime.pages import refusals_on, with_refusal
from runtime.paging import paginate
from runtime.refusals import not_found
from society.bindings import actions, chat, delivery, platforms, queries
from society.models.bindings import Binding

from .forms import NewBindingForm, SettingsForm

form_methods = require_http_methods(["GET", "HEAD", "POST"])


@login_required
@require_safe
def directory(request: HttpRequest, seed_id: str) -> HttpResponse:
    seed = owned_seed(seed_id, request.user)
    context = {
        **_frame(seed),
        "bindings": [(each, platforms.named(each.platform)) for each in seed.bindings.order_by("id")],
        "platforms": platforms.OFFERED.values(),
    }
    return render(request, "bindings/directory.html", context)


@login_required
@form_methods
@never_cache
def new(request: HttpRequest, seed_id: str) -> HttpResponse:
    seed = owned_seed(seed_id, request.user)
    platform = platforms.OFFERED.get(request.GET.get("platform", "")) or platforms.named("another platform")
    initial = {"channel_id": "main"} if platform.name == "webchat" else {}
    form = NewBindingForm(platform, request.POST or None, initial=initial)
    if form.is_valid():
        with refusals_on(form):
            details = {"platform": platform.name, **form.cleaned_data}
            binding, secret = actions.add(seed, by=signed_in(request.user), **details)
            if secret:
                return _show_secret(request, binding, secret)
            messages.success(
                request, "Added. Send a test to check it." if binding.has_destination else "Added."
            )
            return redirect(binding)
    context = {**_frame(seed), "platform": platform, "form": form}
    return with_refusal(render(request, "bindings/new.html", context), form)


@login_required
@form_methods
@never_cache
def detail(request: HttpRequest, seed_id: str, binding_id: int) -> HttpResponse:
    binding = _binding(request, seed_id, binding_id)
    initial = {"daily_messages": binding.daily_messages}
    form = SettingsForm(platforms.named(binding.platform), request.POST or None, initial=initial)
    for field in form.fields.values():
        field.required = True
    if form.is_valid():
        with refusals_on(form):
            actions.change(binding, by=signed_in(request.user), **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect(binding)
    deliveries = paginate(queries.deliveries_of(binding), cursor=request.GET.get("cursor"), limit=15)
    context = {
        **_context(binding),
        "form": form,
        "page": deliveries,
        "sending": delivery.is_sending(binding.pk),
    }
    return with_refusal(render(request, "bindings/binding.html", context), form)


@login_required
@require_POST
def switch(request: HttpRequest, seed_id: str, binding_id: int, on: bool) -> HttpResponse:
    return redirect(
        actions.change(_binding(request, seed_id, binding_id), by=signed_in(request.user), is_active=on)
    )


@login_required
@require_POST
@never_cache
def listen(request: HttpRequest, seed_id: str, binding_id: int, on: bool) -> HttpResponse:
    user = signed_in(request.user)
    binding = actions.change(_binding(request, seed_id, binding_id), by=user, listens=on)
    if actions.signs(binding) and not binding.sealed_signing_secret:
        return _show_secret(request, binding, actions.new_signing_secret(binding, by=user))
    return redirect(binding)


@login_required
@require_POST
def test(request: HttpRequest, seed_id: str, binding_id: int) -> HttpResponse:
    binding = _binding(request, seed_id, binding_id)
    delivery.send_test(binding, by=signed_in(request.user))
    return redirect(binding)


@login_required
@require_POST
@never_cache
def renew_secret(request: HttpRequest, seed_id: str, binding_id: int) -> HttpResponse:
    binding = _binding(request, seed_id, binding_id)
    return _show_secret(request, binding, actions.new_signing_secret(binding, by=signed_in(request.user)))


@login_required
@require_POST
def remove(request: HttpRequest, seed_id: str, binding_id: int) -> HttpResponse:
    binding = _binding(request, seed_id, binding_id)
    actions.unbind(binding, by=signed_in(request.user))
    messages.success(request, "The binding is removed.")
    return redirect("bindings", seed_id)


def _binding(request: HttpRequest, seed_id: str, binding_id: int) -> Binding:
    binding = queries.owned_binding(binding_id, request.user)
    if binding.seed.seed_id != seed_id:
        raise not_found("binding")
    return binding


def _frame(seed: Seed) -> dict[str, Any]:
    return {"seed": seed, "tab": "bindings", "chat_is_open": chat.webchat_of(seed) is not None}


def _context(binding: Binding) -> dict[str, Any]:
    platform = platforms.named(binding.platform)
    return {**_frame(binding.seed), "binding": binding, "platform": platform, "signs": actions.signs(binding)}


def _show_secret(request: HttpRequest, binding: Binding, secret: str) -> HttpResponse:
    """In the reply itself, since a message for the next page would be kept in a cookie or a session."""
    page = render(request, "bindings/secret.html", {**_context(binding), "secret": secret})
    advice = "The secret is shown only once: if you did not copy it, make a new one."
    return shown_once(page, instead=binding.get_absolute_url(), advice=advice)
