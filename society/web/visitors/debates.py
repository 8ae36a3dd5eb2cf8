"""The list of debates, opening one, and the page of each."""

from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from accounts.access import signed_in
from citizens.personality import TRAIT_NAMES
from feed.debates import actions, queries
from feed.debates.stances import BANDS
from feed.models import Debate, Signal
from feed.models.debates import MAX_CLAIM_LENGTH
from runtime.pages import posted, refusals_on, wants_fragment, with_refusal
from runtime.paging import paginate

from . import stance_charts
from .charts import TRAIT_LABELS
from .feeds import feed_context, next_page

BEST_POSTS, TURNS = 3, 8


class DebateForm(forms.Form):
    claim = forms.CharField(
        help_text=f"A statement to agree or disagree with, in up to {MAX_CLAIM_LENGTH} characters.",
        widget=forms.TextInput({"dir": "auto", "placeholder": "Museums should be free."}),
    )
    tags = forms.CharField(required=False, help_text="Topics, with commas. Citizens who share one care more.")

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        for name, label in zip(TRAIT_NAMES, TRAIT_LABELS, strict=True):
            slider = forms.NumberInput({"type": "range", "step": 0.1})
            self.fields[name] = forms.FloatField(
                label=label, min_value=-1, max_value=1, initial=0, required=False, widget=slider
            )

    def leanings(self) -> list[forms.BoundField]:
        return [self[name] for name in TRAIT_NAMES]


def with_sides(debates: Any) -> list[tuple[Debate, dict[str, int], str]]:
    return [(each, counts := queries.counts(each), stance_charts.split(counts)) for each in debates]


@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    page = paginate(queries.counted(), cursor=request.GET.get("cursor"))
    context = {"page": page, "debates": with_sides(page.items)}
    return render(request, "debates/rows.html" if wants_fragment(request) else "debates/list.html", context)


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def new(request: HttpRequest) -> HttpResponse:
    form = DebateForm(posted(request))
    if form.is_valid():
        given = form.cleaned_data
        with refusals_on(form):
            leanings = {name: given[name] for name in TRAIT_NAMES if given[name]}
            user, tags = signed_in(request.user), given["tags"].split(",")
            return redirect(actions.open_debate(given["claim"], by=user, tags=tags, leanings=leanings))
    return with_refusal(render(request, "debates/new.html", {"form": form, "price": actions.PRICE}), form)


@require_safe
def detail(request: HttpRequest, debate_id: int) -> HttpResponse:
    debate = queries.by_id(debate_id)
    if wants_fragment(request) and "cursor" not in request.GET:
        return render(request, "debates/state.html", _state(debate))
    feed = feed_context(request, debate=debate)
    return next_page(request, feed) or render(request, "debates/debate.html", feed | _state(debate))


def _state(debate: Debate) -> dict[str, Any]:
    counts, spreads = queries.counts(debate), list(debate.spreads.order_by("id"))
    return {
        "debate": debate,
        "refunded": Signal.objects.filter(pk=debate.stimulus_id or 0, state=Signal.State.REFUNDED).exists(),
        "counts": counts,
        "split": stance_charts.split(counts),
        "course": stance_charts.course(spreads) if len(spreads) > 1 else "",
        "noted_at": spreads[-1].at if spreads else None,
        "bands": [*enumerate(BANDS)][::-1],
        "sides": [
            (side, counts[side], queries.best_posts(debate, side, BEST_POSTS)) for side in ("for", "against")
        ],
        "turns": queries.turns_in(debate)[:TURNS],
    }
