"""The front page."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from citizens.models import LEVEL_CHOICES
from enclaves.models import Enclave
from feed.models import Stimulus
from feed.queries import posts, stimuli

from .feeds import feed_context, next_page
from .mood_map import map_context


def world(request: HttpRequest) -> HttpResponse:
    context = feed_context(request)
    if more := next_page(request, context):
        return more
    context |= {
        "featured": [] if context["filtered"] else posts.featured(),
        "enclave_names": Enclave.objects.values_list("name", flat=True),
        "levels": [(str(level), title) for level, title in LEVEL_CHOICES[1:]],
        **map_context(),
        **_stimuli(),
    }
    return render(request, "world/world.html", context)


def side(request: HttpRequest) -> HttpResponse:
    return render(request, "world/stimuli.html", _stimuli())


def _stimuli() -> dict[str, Any]:
    """News that has reached citizens comes before news that is still waiting."""
    news = stimuli.public(Stimulus.Kind.NEWS)
    routed = list(news.exclude(routed_at=None).order_by("-routed_at")[:4])
    return {
        "signals": stimuli.public(Stimulus.Kind.SIGNAL).order_by("-id")[:4],
        "news": [*routed, *news.filter(routed_at=None).order_by("-id")[: 6 - len(routed)]],
    }
