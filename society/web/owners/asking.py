"""Putting questions to citizens, and reading their answers."""

import json
from hashlib import sha256
from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HTMX_STOP_POLLING

from accounts.access import signed_in
from accounts.models import User
from runtime.pages import posted, refusals_on, wants_fragment, with_refusal
from runtime.validation import InvalidField
from society.lab.asking import results, surveys
from society.lab.asking.questions import MAX_FILE_BYTES, read_questions
from society.models import Survey
from society.web.visitors.pulse import Bar

LISTED = 50


class AskForm(forms.Form):
    questions = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 3, "dir": "auto"}), help_text="One on each line."
    )
    file = forms.FileField(label="Or a file of them", required=False, help_text="CSV, with a column “text”.")
    kind = forms.ChoiceField(
        label="Answered",
        choices={"words": "In their own words", "scale": "On a scale", "choice": "By a choice"},
    )
    low = forms.IntegerField(label="Scale from", initial=1, required=False)
    high = forms.IntegerField(label="Scale to", initial=5, required=False)
    choices = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 2}), help_text="One on each line."
    )
    citizens = forms.CharField(required=False, help_text="Handles. Leave both empty to ask everyone.")
    sample = forms.IntegerField(label="Or a sample of", required=False, min_value=1)

    def survey(self, user: User) -> Survey:
        given, questions = self.cleaned_data, self.cleaned_data["questions"].splitlines()
        if given["file"]:
            questions += read_questions(given["file"].read(MAX_FILE_BYTES + 1))
        if given["kind"] == "choice" and not given["choices"]:
            raise InvalidField("choices", "give at least two.")
        return surveys.unsaved_survey(
            questions,
            by=user,
            scale=[given["low"], given["high"]] if given["kind"] == "scale" else None,
            choices=given["choices"].splitlines() if given["kind"] == "choice" else None,
            citizens=given["citizens"].replace(",", " ").split(),
            sample=given["sample"],
        )


@require_http_methods(["GET", "HEAD", "POST"])
def ask(request: HttpRequest) -> HttpResponse:
    """A survey starts only when the form comes back as it was when its cost was shown."""
    if not request.user.is_authenticated:
        return render(request, "surveys/ask.html", {"caveat": results.CAVEAT})
    user, form = signed_in(request.user), AskForm(posted(request), request.FILES or None)
    context: dict[str, Any] = {"caveat": results.CAVEAT, "earlier": surveys.of(user).order_by("-id")[:20]}
    if form.is_valid():
        with refusals_on(form):
            new = form.survey(user)
            priced = sha256(json.dumps([new.questions, new.scale, new.choices, len(new.citizens)]).encode())
            if request.POST.get("priced") == priced.hexdigest():
                return redirect(surveys.start(new))
            context |= {"estimate": surveys.estimate(new), "priced": priced.hexdigest()}
            form = AskForm(request.POST.dict() | {"questions": "\n".join(new.questions)})
    return with_refusal(render(request, "surveys/ask.html", context | {"form": form}), form)


@login_required
@require_safe
def survey(request: HttpRequest, survey_id: int) -> HttpResponse:
    asked, wanted = surveys.by_id(survey_id, request.user), request.GET.get("question", "")
    number = min(int(wanted[:6]), len(asked.questions) - 1) if wanted.isdecimal() else 0
    answers = results.answers(asked).filter(question=number)
    context = {
        "survey": asked,
        "number": number,
        "question": asked.questions[number],
        "caveat": results.CAVEAT,
        "charts": _charts(asked, number),
        "unread": sum(each.value is None for each in answers) if asked.scale or asked.choices else 0,
        "answers": answers[:LISTED],
    }
    if wants_fragment(request):
        status = 200 if asked.state == Survey.State.RUNNING else HTMX_STOP_POLLING
        return render(request, "surveys/results.html", context, status=status)
    return render(request, "surveys/survey.html", context)


def _charts(asked: Survey, number: int) -> list[tuple[str, list[Bar]]]:
    parts = results.summary(asked, number)
    if not parts["overall"]:
        return []
    if asked.scale:
        low, high = asked.scale
        about, overall = "the mean", []

        def bar(group: results.Group) -> Bar:
            share = ((group.mean or 0) - low) / (high - low)
            return Bar(f"{group.name} ({group.size})", f"{group.mean:.2f}", f"{100 * share:.1f}")
    else:
        shares = parts["overall"][0].shares
        top = max(shares, key=shares.__getitem__)
        about = f"who chose “{top}”"
        overall = [Bar(choice, f"{share:.0%}", f"{100 * share:.1f}") for choice, share in shares.items()]

        def bar(group: results.Group) -> Bar:
            return Bar(
                f"{group.name} ({group.size})", f"{group.shares[top]:.0%}", f"{100 * group.shares[top]:.1f}"
            )

    return [
        ("Overall", overall or [bar(parts["overall"][0])]),
        (f"By trait: {about}", [*map(bar, parts["traits"])]),
        (f"By enclave: {about}", [*map(bar, parts["enclaves"])]),
    ]


@login_required
@require_safe
def download(request: HttpRequest, survey_id: int) -> HttpResponse:
    sheet = results.spreadsheet(surveys.by_id(survey_id, request.user))
    saved_as = {"Content-Disposition": f'attachment; filename="survey-{survey_id}.csv"'}
    return HttpResponse(sheet, "text/csv; charset=utf-8", headers=saved_as)


@login_required
@require_POST
def switch(request: HttpRequest, survey_id: int, on: bool) -> HttpResponse:
    return redirect((surveys.resume if on else surveys.stop)(surveys.by_id(survey_id, request.user)))
