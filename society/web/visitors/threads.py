"""A post with its thread, why it was written, and reporting it."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts.access import owns, signed_in
from feed.queries import posts, threads
from moderation.actions.oversight import report_post
from moderation.models import Draft
from runtime.pages import posted, refusals_on, wants_fragment, with_refusal

_URGE_PARTS = {
    "priority": "How pressing it was",
    "relevance": "How near its topics in meaning, and how familiar the author",
    "arousal": "How stirred it felt",
    "dominance": "How confident it felt",
    "valence": "How happy it felt",
    "extraversion": "Its extraversion",
    "rest": "How rested it was",
    "fatigue": "Tired of the exchange",
}
_LAYERS = {
    ("input_classifier", "passed"): "The input classifier passed what it read.",
    ("input_classifier", "held"): "The input classifier found what it read suspicious.",
    ("input_classifier", "none"): "It read nothing from outside.",
    ("input_classifier", "off"): "The input classifier was switched off.",
    ("fixed_checks", "passed"): "The draft passed the fixed checks.",
    ("fixed_checks", "held"): "The fixed checks held the draft.",
    ("fixed_checks", "off"): "The output audit was switched off.",
    ("auditor", "passed"): "An auditor model passed it.",
    ("auditor", "held"): "An auditor model held it.",
    ("auditor", "no_verdict"): "The auditor model gave no verdict, so it was held.",
    ("auditor", "none"): "No auditor model is set.",
}


def thread(request: HttpRequest, post_id: int) -> HttpResponse:
    post = posts.by_id(post_id, request.user)
    order, cursor = request.GET.get("order") or "best", request.GET.get("cursor")
    page = threads.replies_under(post, order=order, cursor=cursor)
    context = {"lead_post": post, "page": page, "order": order, "orders": threads.REPLY_ORDERS}
    if cursor and wants_fragment(request):
        return render(request, "posts/replies.html", context)
    return render(request, "posts/thread.html", context | {"ancestors": threads.ancestors(post)})


def why(request: HttpRequest, post_id: int) -> HttpResponse:
    post = posts.by_id(post_id, request.user)
    draft = Draft.objects.select_related("decided_by", "stem").filter(post=post).first()
    urge = draft.urge if draft else {}
    context = {
        "post": post,
        "draft": draft,
        "layers": [
            words for (name, outcome), words in _LAYERS.items() if draft and draft.layers.get(name) == outcome
        ],
        "parts": [
            (words, urge[name], abs(urge[name]) * 400)
            for name, words in _URGE_PARTS.items()
            if urge.get(name)
        ],
        "total": sum(urge.values()),
        "is_owner": owns(request.user, post.author.seed.owner_id),
    }
    return render(request, "posts/why.html" if wants_fragment(request) else "posts/why_page.html", context)


class ReportForm(forms.Form):
    reason = forms.CharField(
        label="What is wrong with it?",
        widget=forms.Textarea({"rows": 3, "maxlength": 500}),
        help_text="Only staff see who reported a post, and why.",
    )


@login_required
def report(request: HttpRequest, post_id: int) -> HttpResponse:
    post = posts.by_id(post_id, request.user)
    form = ReportForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            report_post(post, form.cleaned_data["reason"], by=signed_in(request.user))
            messages.success(request, "Thank you. Staff will look at this post.")
            return redirect(post)
    return with_refusal(render(request, "posts/report.html", {"post": post, "form": form}), form)
