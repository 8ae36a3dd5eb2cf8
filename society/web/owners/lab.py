"""The lab, for staff: starting, following, stopping and reading studies."""

import json
from collections.abc import Callable
from hashlib import sha256
from typing import Any

from csp.constants import NONE, UNSAFE_INLINE
from csp.decorators import csp_replace
from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HTMX_STOP_POLLING

from accounts.access import require_staff, signed_in
from accounts.models import User
from citizens.personas.refusals import MAX_BYTES
from runtime.pages import posted, refusals_on, wants_fragment, with_refusal
from runtime.refusals import Refusal, not_found
from runtime.validation import InvalidField
from society.models import Study
from society.studies import background
from society.studies.experiments import reading, running
from society.studies.reactions import costing, texts

LISTED = 50
EXAMPLE = """\
hours = 2
runs = 5
words = false
measures = ["polarisation"]

[population]
citizens = 40

[[debates]]
claim = "Cities should ban cars from their centres."

[arms.control]

[arms.like_minded]
settings = { feed_order = "like_minded" }
"""


class ExperimentForm(forms.Form):
    plan = forms.CharField(
        initial=EXAMPLE,
        widget=forms.Textarea({"rows": 16, "spellcheck": "false", "class": "code"}),
        help_text="In TOML. The first arm is the baseline.",
    )
    personas = forms.FileField(required=False, help_text="Only if the plan's population names a file.")

    def experiment(self) -> reading.Experiment:
        sent = self.cleaned_data["personas"] and self.cleaned_data["personas"].read(MAX_BYTES + 1)

        def file_named(name: str) -> bytes:
            if not sent:
                raise Refusal("bad_plan", "choose that file under “Personas”.")
            return bytes(sent)

        try:
            return reading.read(self.cleaned_data["plan"].encode(), file_named)
        except Refusal as refusal:
            raise InvalidField("plan", refusal.message.partition(": ")[2]) from None


class ReactionForm(forms.Form):
    first = forms.CharField(
        label="Your text",
        widget=forms.Textarea({"rows": 7, "dir": "auto"}),
        help_text="Plain text or Markdown.",
    )
    second = forms.CharField(
        label="Another, to compare", required=False, widget=forms.Textarea({"rows": 4, "dir": "auto"})
    )
    third = forms.CharField(
        label="And a third", required=False, widget=forms.Textarea({"rows": 2, "dir": "auto"})
    )
    sample = forms.IntegerField(label="Readers", initial=costing.SAMPLE, min_value=1)
    hours = forms.FloatField(initial=0, min_value=0, help_text="For which they talk it over afterwards.")

    def tried(self) -> list[texts.Text]:
        given = filter(None, (self.cleaned_data[name] for name in ("first", "second", "third")))
        return [texts.clean(f"Text {number}", body) for number, body in enumerate(given, 1)]


def _staff(request: HttpRequest) -> User:
    require_staff(user := signed_in(request.user))
    return user


@login_required
@require_safe
def lab(request: HttpRequest) -> HttpResponse:
    studies = background.listed(_staff(request)).defer("order", "results", "report", "sheet")
    return render(request, "lab/lab.html", {"studies": studies.order_by("-id")[:LISTED]})


def _priced_first(
    request: HttpRequest, form: forms.Form, page: str, plan: Callable[[], tuple[str, Callable[[], Study]]]
) -> HttpResponse:
    """A study starts only when the form comes back with the cost that it was shown."""
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with refusals_on(form):
            cost, start = plan()
            priced = sha256(json.dumps(cost).encode()).hexdigest()
            if request.POST.get("priced") == priced:
                return redirect(start())
            context |= {"cost": cost, "priced": priced}
    return with_refusal(render(request, f"lab/{page}.html", context), form)


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def new_experiment(request: HttpRequest) -> HttpResponse:
    user, form = _staff(request), ExperimentForm(posted(request), request.FILES or None)

    def plan() -> tuple[str, Callable[[], Study]]:
        experiment = form.experiment()
        again = " Choose the file of personas once more to start." * bool(experiment.files)
        return running.cost(experiment) + again, lambda: background.start_experiment(experiment, by=user)

    return _priced_first(request, form, "experiment", plan)


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def new_reaction(request: HttpRequest) -> HttpResponse:
    user, form = _staff(request), ReactionForm(posted(request))

    def plan() -> tuple[str, Callable[[], Study]]:
        tried, how = form.tried(), {name: form.cleaned_data[name] for name in ("sample", "hours")}
        return str(costing.plan(tried, **how)), lambda: background.start_reaction(tried, by=user, **how)

    return _priced_first(request, form, "reaction", plan)


@login_required
@require_POST
def new_fork(request: HttpRequest) -> HttpResponse:
    return redirect(background.start_fork(by=_staff(request)))


@login_required
@require_safe
def study(request: HttpRequest, study_id: int) -> HttpResponse:
    found = background.by_id(study_id, _staff(request))
    context = {"study": found, "percent": round(100 * found.progress), "findings": background.findings(found)}
    if wants_fragment(request):
        status = 200 if found.state == Study.State.RUNNING else HTMX_STOP_POLLING
        return render(request, "lab/state.html", context, status=status)
    return render(request, "lab/study.html", context)


@csp_replace({"default-src": [NONE], "style-src": [UNSAFE_INLINE]})  # type: ignore[arg-type]
@login_required
@require_safe
def file(request: HttpRequest, study_id: int, kind: str) -> HttpResponse:
    found = background.by_id(study_id, _staff(request))
    if not found.report:
        raise not_found("report")
    if kind == "html":
        return HttpResponse(found.report)
    saved_as = {"Content-Disposition": f'attachment; filename="study-{study_id}.{kind}"'}
    if kind == "csv":
        return HttpResponse(found.sheet, "text/csv; charset=utf-8", headers=saved_as)
    return JsonResponse(found.results, headers=saved_as)


@login_required
@require_POST
def switch(request: HttpRequest, study_id: int, on: bool) -> HttpResponse:
    return redirect(
        (background.resume if on else background.stop)(background.by_id(study_id, _staff(request)))
    )


@login_required
@require_POST
def advance(request: HttpRequest, study_id: int) -> HttpResponse:
    made, form = background.by_id(study_id, user := _staff(request)), _HoursForm(request.POST)
    if not form.is_valid():
        raise InvalidField("hours", "give a number.")
    return redirect(background.start_advance(made, form.cleaned_data["hours"], by=user))


class _HoursForm(forms.Form):
    hours = forms.FloatField()


@login_required
@require_POST
def remove(request: HttpRequest, study_id: int) -> HttpResponse:
    background.remove(background.by_id(study_id, _staff(request)))
    return redirect("lab")
