"""The page on which an owner sees and sets a citizen's stances."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from accounts.access import signed_in
from citizens import queries
from feed.debates.actions import set_stance
from feed.debates.queries import stances_of
from feed.models import Stance
from runtime import clock
from runtime.edits import EditForm, saves_alone
from runtime.pages import posted, refusals_on, with_refusal

_PARTS = {
    "stance": ("Stance, from −1 (against) to 1 (for)", -1),
    "conviction": ("Conviction, from 0 to 1 (immovable)", 0),
}


class StancesForm(EditForm, forms.Form):
    def __init__(self, data: Any, held: list[Stance]) -> None:
        super().__init__(data)
        self.held = held
        for row in held:
            for part, (label, low) in _PARTS.items():
                field = forms.FloatField(label=label, min_value=low, max_value=1, initial=getattr(row, part))
                self.fields[f"{part}_{row.pk}"] = field

    def rows(self) -> list[tuple[Stance, list[forms.BoundField]]]:
        return [(row, [self[f"{part}_{row.pk}"] for part in _PARTS]) for row in self.held]


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
@saves_alone
def page(request: HttpRequest, handle: str) -> HttpResponse:
    citizen = queries.owned(handle, request.user)
    held = list(stances_of(citizen).filter(debate__quiet_at__gt=clock.now()).order_by("-debate"))
    form = StancesForm(posted(request), held)
    if form.is_valid():
        with refusals_on(form):
            for row, fields in form.rows():
                if any(field.name in form.changed_data for field in fields):
                    values = (form.cleaned_data[field.name] for field in fields)
                    set_stance(citizen, row.debate, *values, by=signed_in(request.user))
            messages.success(request, "Saved. What it reads goes on moving it.")
            return redirect("citizen_stances", citizen.handle)
    return with_refusal(render(request, "studio/stances.html", {"citizen": citizen, "form": form}), form)
