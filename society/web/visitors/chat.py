"""The page on which a person talks to a seed."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.access import signed_in
from runtime.pages import posted, refusals_on, wants_fragment, with_refusal
from runtime.paging import paginate
from society.bindings import chat
from society.models.bindings import ChatTurn


class ChatForm(forms.Form):
    text = forms.CharField(
        label="Your message", required=False, widget=forms.Textarea({"rows": 2, "required": True})
    )


@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest, seed_id: str) -> HttpResponse:
    seed = chat.seed_for(seed_id, request.user)
    form = ChatForm(posted(request))
    form.fields["text"].widget.attrs["maxlength"] = chat.MAX_LENGTH
    if request.method == "POST" and not request.user.is_authenticated:
        return redirect_to_login(request.path)
    if form.is_valid():
        person, text = signed_in(request.user), form.cleaned_data["text"]
        if wants_fragment(request):
            return render(request, "bindings/turn.html", {"seed": seed, "turn": chat.say(seed, person, text)})
        with refusals_on(form):
            return redirect(f"{request.path}#turn-{chat.say(seed, person, text).pk}")
    turns = paginate(chat.conversation(seed, request.user), cursor=request.GET.get("cursor"))
    context = {"seed": seed, "form": form, "page": turns, "is_open": chat.webchat_of(seed) is not None}
    return with_refusal(render(request, "bindings/chat.html", context), form)


@login_required
@require_safe
def turn(request: HttpRequest, seed_id: str, turn_id: int) -> HttpResponse:
    seed = chat.seed_for(seed_id, request.user)
    found = chat.turn_of(seed, request.user, turn_id)
    if found.state == ChatTurn.State.WAITING:
        return HttpResponse(status=204)  # so that a screen reader hears only the answer
    return render(request, "bindings/answer.html", {"seed": seed, "turn": found})


@login_required
@require_POST
def erase(request: HttpRequest, seed_id: str) -> HttpResponse:
    seed = chat.seed_for(seed_id, request.user)
    chat.erase(seed, signed_in(request.user))
    messages.success(request, "The conversation is erased.")
    return redirect("chat", seed_id) if chat.webchat_of(seed) else redirect("world")
