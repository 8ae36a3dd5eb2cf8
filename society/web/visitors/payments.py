"""Paying for a signal in SOL: the link, its QR code, and what has arrived."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from accounts.access import signed_in
from feed.actions.signals import TIERS
from feed.payments import actions, queries
from runtime.pages import wants_fragment
from runtime.refusals import Refusal
from runtime.solana import health, node


@require_safe
@login_required
def page(request: HttpRequest, payment_id: int) -> HttpResponse:
    payment = queries.by_id(payment_id, signed_in(request.user))
    if wants_fragment(request) and payment.stimulus:
        return HttpResponseClientRedirect(payment.stimulus.get_absolute_url())
    link, cluster = queries.pay_link(payment), health.cluster()
    # A link names no cluster, so it is shown only with words that do.
    context = {
        "payment": payment,
        "price": TIERS[payment.tier].price,
        "link": link,
        "code": _qr_code(link) if payment.state == "waiting" and cluster else "",
        "cluster": cluster,
        "is_public": node.is_public(cluster),
        "delayed": payment.fault or health.status("payments").failures,
        "transfers": [
            (each, node.explorer_link(each.signature, cluster)) for each in queries.transfers(payment)
        ],
    }
    return render(
        request, "signals/paying.html" if wants_fragment(request) else "signals/payment.html", context
    )


@require_POST
@login_required
def use_credits(request: HttpRequest, payment_id: int) -> HttpResponse:
    payment = queries.by_id(payment_id, user := signed_in(request.user))
    try:
        return redirect(actions.pay_with_credits(payment, by=user))
    except Refusal as refusal:
        if refusal.code == "forbidden":
            raise
        messages.error(request, refusal.message)
        return redirect(payment)


@require_POST
@login_required
def check(request: HttpRequest, payment_id: int) -> HttpResponse:
    actions.check_soon(payment := queries.by_id(payment_id, signed_in(request.user)))
    messages.info(request, "Looking for your transfer. Anything that is found appears here by itself.")
    return redirect(payment)


def _qr_code(link: str) -> SafeString:
    import segno

    drawing = segno.make(link, error="m").svg_inline(
        omitsize=True, light="#fff", svgclass=None, lineclass=None
    )
    return mark_safe(drawing)  # only coordinates
