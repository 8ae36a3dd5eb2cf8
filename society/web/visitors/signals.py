"""Composing a signal, and the page of one's own signals and credits."""

import hashlib
import json
import secrets
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from accounts.access import signed_in
from accounts.models import WELCOME_CREDITS, CreditEntry, User
from citizens import queries as citizens
from feed.actions.signals import LAMPORTS_PER_CREDIT, MAX_SIGNAL_LENGTH, TIERS, send_signal, why_closed
from feed.payments.actions import request_payment
from feed.queries import stimuli
from runtime.models import Network
from runtime.pages import posted, refusals_on, wants_fragment, with_refusal
from runtime.paging import paginate
from runtime.refusals import Refusal
from society.life.signals import REACH


class SignalForm(forms.Form):
    # With no max_length, a browser does not silently cut a pasted text. `send_signal` checks it.
    text = forms.CharField(
        label="What should the citizens hear?",
        help_text="A question, a claim or some news. Or one web address alone: its page is read to them.",
        error_messages={"required": "Write something, or paste a web address."},
        widget=forms.Textarea({"rows": 5, "dir": "auto", "data-limit": MAX_SIGNAL_LENGTH}),
    )
    tier = forms.ChoiceField(
        choices=[(name, name) for name in TIERS],
        initial="normal",
        error_messages=dict.fromkeys(["required", "invalid_choice"], "Choose one of these tiers."),
    )
    private = forms.BooleanField(
        label="Private",
        required=False,
        help_text="Only you, staff and the owners of the citizens who answer see it and its responses.",
    )
    anonymous = forms.BooleanField(
        label="Anonymous", required=False, help_text="Your name is hidden from everyone but staff."
    )
    key = forms.CharField(required=False, initial=secrets.token_urlsafe, widget=forms.HiddenInput)

    def signal(self) -> dict[str, Any]:
        """The key covers the content, so the same form sent twice is one signal, and once changed another."""
        content = {name: self.cleaned_data[name] for name in ("text", "tier", "private", "anonymous")}
        key = hashlib.sha256(json.dumps(self.cleaned_data).encode()).hexdigest()
        return {**content, "idempotency_key": key if self.cleaned_data["key"] else ""}


@require_http_methods(["GET", "HEAD", "POST"])
def compose(request: HttpRequest) -> HttpResponse:
    sender = request.user if isinstance(request.user, User) else None
    form = SignalForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            if sender is None:
                message = "You are signed out, so nothing was sent. Copy your text, then sign in."
                raise Refusal("signed_out", message, status=401)
            send = request_payment if request.POST.get("pay") == "sol" else send_signal
            return redirect(send(sender, **form.signal()))
    network = Network.current()
    context = {
        "form": form,
        "tiers": tiers(sender),
        "limit": MAX_SIGNAL_LENGTH,
        "closed": why_closed(network),
        "network": network,
        "takes_sol": bool(settings.SOLANA_TREASURY),
        "welcome_credits": WELCOME_CREDITS,
        "listening": citizens.active().filter(accept_tips=True).count(),
    }
    return with_refusal(render(request, "signals/compose.html", context), form)


def tiers(sender: User | None = None) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "price": price,
            "lamports": price * LAMPORTS_PER_CREDIT,
            "sought": sought,
            "reach": REACH * sought,
            "left": sender.credits - price if sender else None,
        }
        for name, (price, sought) in TIERS.items()
    ]


@require_safe
@login_required
def own(request: HttpRequest) -> HttpResponse:
    user = signed_in(request.user)
    ledger = paginate(user.credit_entries.all(), cursor=request.GET.get("ledger"))
    context = {
        "page": paginate(stimuli.sent_by(user), cursor=request.GET.get("cursor")),
        "ledger": ledger,
        "entries": [(entry, _address_of(entry)) for entry in ledger.items],
        "unpaid": user.payments.filter(stimulus=None).order_by("-id")[:10],
        "own": True,
    }
    if wants_fragment(request):
        return render(
            request, "signals/ledger.html" if "ledger" in request.GET else "stimuli/rows.html", context
        )
    return render(request, "signals/own.html", context)


def _address_of(entry: CreditEntry) -> str:
    kind, number, *_ = f"{entry.key}:".split(":")
    return reverse(kind, args=[number]) if kind in ("stimulus", "payment") else ""
