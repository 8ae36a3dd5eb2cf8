"""The sample post on the citizen form: asking for one, and waiting for it."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.access import signed_in
from accounts.models import User
from runtime import clock
from runtime.refusals import Refusal
from society.writing.samples import request_sample

from .forms import CitizenForm

PATIENCE_MINUTES = 15


def ask(owner: User, form: CitizenForm) -> dict[str, Any]:
    try:
        return {"id": request_sample(owner, topics=form.topic_list(), **form.design()).pk, "writing": True}
    except Refusal as refusal:
        return {"error": refusal.message}


def progress(owner: User, sample_id: int) -> dict[str, Any]:
    sample = owner.samples.filter(pk=sample_id).first()
    if sample and sample.done:
        return {"id": sample.pk, "text": sample.text, "error": sample.error}
    if sample and sample.created_at > clock.ago(minutes=PATIENCE_MINUTES):
        return {"id": sample.pk, "writing": True}
    return {"error": "That sample was never finished. Try again."}


@login_required
@require_safe
def poll(request: HttpRequest, sample_id: int) -> HttpResponse:
    """No content until there is news, so that a screen reader is told only once that it is writing."""
    sample = progress(signed_in(request.user), sample_id)
    if sample.get("writing"):
        return HttpResponse(status=204)
    return render(request, "studio/sample.html", {"sample": sample})
