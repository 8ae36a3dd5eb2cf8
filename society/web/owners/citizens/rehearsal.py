"""The page on which an owner asks what a citizen would say."""

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from accounts.access import signed_in
from citizens import queries
from runtime.pages import posted, refusals_on, with_refusal
from society.writing.rehearsal import rehearse


class RehearsalForm(forms.Form):
    kind = forms.ChoiceField(
        label="It is",
        choices={"signal": "A signal from a human", "news": "News", "reply": "Another citizen’s post"},
    )
    text = forms.CharField(
        label="It says",
        help_text="For news, put the headline on the first line and a summary below it.",
        widget=forms.Textarea({"rows": 4}),
    )
    author = forms.CharField(
        label="Who posted it", required=False, help_text="For a post: a name or a handle."
    )


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest, handle: str) -> HttpResponse:
    user = signed_in(request.user)
    citizen, form, said = queries.owned(handle, user), RehearsalForm(posted(request)), None
    if form.is_valid():
        with refusals_on(form):
            said = rehearse(citizen, by=user, **form.cleaned_data)
    context = {"citizen": citizen, "form": form, "said": said}
    return with_refusal(render(request, "studio/rehearsal.html", context), form)
