"""Everyone's mood at a glance: valence across, arousal up."""

from collections import Counter
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from citizens import queries
from citizens.personality import MoodLabel
from runtime import bulk, fragments

from .live import moods_of

MOST_DOTS = 1000
MOST_DRAWN = 60
"""Dots in the page itself. `world.js` fetches the others."""
MOST_NAMED = 16
"""Up to this many citizens are also listed by name."""
FRESH_SECONDS = 5


def _moods() -> list[dict[str, Any]]:
    return moods_of(queries.active().order_by("id")[:MOST_DOTS])


def panel(last_event: int | None) -> str:
    """A small map is drawn anew after every event. A large one is too costly, and its script catches up."""
    large: str | None = fragments.find("large map", None)
    return large or fragments.until_next_event("map", last_event, FRESH_SECONDS, _draw)


def _draw() -> str:
    """`world.js` places dots by the same formula."""
    moods = _moods()
    counts = Counter(each["mood"] for each in moods)
    context = {
        "dots": [
            (each, f"{150 + 140 * each['pad'][0]:.0f}", f"{110 - 100 * each['pad'][1]:.0f}")
            for each in moods[:MOST_DRAWN]
        ],
        "total": len(moods),
        "dot_radius": "5" if len(moods) <= 40 else "3" if len(moods) <= 300 else "1.8",
        "mood_counts": [(label, counts[label]) for label in MoodLabel],
        "roster": queries.active().order_by("id") if len(moods) <= MOST_NAMED else [],
        "map_is_partial": len(moods) == MOST_DOTS,
    }
    html = render_to_string("world/moods.html", context)
    return fragments.keep("large map", None, FRESH_SECONDS, html) if len(moods) > MOST_DRAWN else html


def moods(request: HttpRequest) -> HttpResponse:
    """Moods fade between events, so an open map asks again now and then."""
    body = fragments.kept("moods", None, 2, lambda: bulk.as_json({"citizens": _moods()}))
    return HttpResponse(body, "application/json")
