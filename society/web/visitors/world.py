"""The front page. Its feed is read for every request; what stands beside it, after every event."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from citizens.models import LEVEL_CHOICES
from enclaves.models import Enclave
from feed.debates.queries import counted
from feed.models import Stimulus
from feed.queries import found, posts, stimuli
from runtime import clock, fragments
from runtime.paging import paginate

from . import mood_map
from .debates import with_sides
from .feeds import feed_context, next_page

FRESH_SECONDS = 5
CITIZENS_FOUND, ENCLAVES_FOUND, STIMULI_FOUND = 6, 12, 3


def world(request: HttpRequest) -> HttpResponse:
    context = feed_context(request)
    if more := next_page(request, context):
        return more
    event = getattr(request, "last_event", None)

    def part(name: str, make: Callable[[], dict[str, Any]], *, shared: bool = True) -> str:
        def draw() -> str:
            return render_to_string(f"world/{name}.html", make(), request)

        return fragments.until_next_event(name, event, FRESH_SECONDS, draw) if shared else draw()

    parts = {
        "featured": ""
        if context["filtered"] or context["seen_by"]
        else part("featured", lambda: {"featured": posts.featured()}),
        "toolbar": part("toolbar", lambda: context | _choices(), shared=not request.GET),
        "mood_map": mood_map.panel(event),
        "stimuli": part("stimuli", _stimuli, shared=not request.user.is_staff),
    }
    if context["query"] and "cursor" not in request.GET:
        parts["found"] = part("found", lambda: _found(context["query"]), shared=False)
    return render(request, "world/world.html", context | parts)


def side(request: HttpRequest) -> HttpResponse:
    return render(request, "world/stimuli.html", _stimuli())


def _found(query: str) -> dict[str, Any]:
    return {
        "query": query,
        "citizens": paginate(found.citizens(query), "-xp", limit=CITIZENS_FOUND),
        "enclaves": found.enclaves(query)[:ENCLAVES_FOUND],
        "stimuli": stimuli.listing(query=query, limit=STIMULI_FOUND),
    }


def _choices() -> dict[str, Any]:
    levels = [(str(level), title) for level, title in LEVEL_CHOICES[1:]]
    return {"levels": levels, "enclave_names": Enclave.objects.values_list("name", flat=True)}


def _stimuli() -> dict[str, Any]:
    """News that has reached citizens comes before news that is still waiting."""
    news = stimuli.public(Stimulus.Kind.NEWS)
    routed = list(news.exclude(routed_at=None).order_by("-routed_at")[:4])
    return {
        "debates": with_sides(counted().filter(quiet_at__gt=clock.now()).order_by("-quiet_at", "-id")[:3]),
        "signals": stimuli.public(Stimulus.Kind.SIGNAL).order_by("-id")[:4],
        "news": [*routed, *news.filter(routed_at=None).order_by("-id")[: 6 - len(routed)]],
    }
