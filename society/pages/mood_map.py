"""Everyone's mood at a glance: valence across, arousal up."""

from collections import Counter
from typing import Any

from django.core.cache import cache
from django.http import HttpRequest, JsonResponse

from citizens import queries
from citizens.models import Citizen
from citizens.personality import MoodLabel

from .live import moods_of

MOST_DOTS = 1000
MOST_NAMED = 16
"""Up to this many citizens are also listed by name."""


def _shown() -> list[Citizen]:
    unused = ("seed__bio", "seed__prompt", "seed__examples", "topics")
    return list(queries.active().defer(*unused).order_by("id")[:MOST_DOTS])


def map_context() -> dict[str, Any]:
    """`world.js` places dots by the same formula."""
    citizens = _shown()
    dots = [(citizen, citizen.mood, citizen.pad) for citizen in citizens]
    counts = Counter(mood for _, mood, _ in dots)
    return {
        "dots": [
            (c, mood, f"{150 + 140 * pad.valence:.0f}", f"{110 - 100 * pad.arousal:.0f}")
            for c, mood, pad in dots
        ],
        "dot_radius": "5" if len(dots) <= 40 else "3" if len(dots) <= 300 else "1.8",
        "mood_counts": [(label, counts[label]) for label in MoodLabel],
        "roster": citizens if len(citizens) <= MOST_NAMED else [],
        "map_is_partial": len(citizens) == MOST_DOTS,
    }


def moods(request: HttpRequest) -> JsonResponse:
    """Moods fade between events, so an open map asks again now and then."""
    return JsonResponse({"citizens": cache.get_or_set("moods", lambda: moods_of(_shown()), 2)})
