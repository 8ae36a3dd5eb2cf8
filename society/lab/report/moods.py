"""How citizens feel, sampled at regular times.

The mood history holds each mood just after a swing, when it is at its most extreme. Counting those rows
would describe the swings, so each sample is decayed to its moment, as a visitor would have seen it then.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Max, Min

from citizens import queries
from citizens.models import MoodChange
from citizens.personality import TRAIT_NAMES, MoodLabel, Pad, Traits, baseline, mood_label
from citizens.personality.mood import mood_after

from .figures import ratio

WINDOW = timedelta(hours=24)
MOMENTS = 47
"""A prime, so that the moments do not fall in step with anything that recurs."""
EXTREME = 0.9
MEMORY_PACES = 3
"""After this many gaps between sessions, about a thousandth of a swing is left."""


def moods(pace_seconds: int) -> dict[str, Any]:
    labels, extreme = Counter[MoodLabel](), 0
    for traits, pad in _samples(pace_seconds):
        labels[mood_label(pad, traits)] += 1
        extreme += max(map(abs, pad)) > EXTREME
    samples = labels.total()
    return {
        "samples": samples,
        "shares": {label.value: ratio(labels[label], samples) for label in MoodLabel},
        "labels_occurring": len(labels),
        "largest_share": ratio(max(labels.values(), default=0), samples),
        "extreme_share": ratio(extreme, samples),
    }


def _samples(pace_seconds: int) -> Iterator[tuple[Traits, Pad]]:
    rows = queries.active().values_list("pk", "created_at", *(f"seed__{name}" for name in TRAIT_NAMES))
    citizens = [(pk, arrived, Traits(*traits)) for pk, arrived, *traits in rows]
    moments = _moments()
    if not moments:
        yield from ((traits, baseline(traits)) for _, _, traits in citizens)
    for moment in moments:
        since = moment - timedelta(seconds=MEMORY_PACES * pace_seconds)
        changes = MoodChange.objects.filter(at__gt=since, at__lte=moment).order_by("at", "id")
        latest = {row[0]: row[1:] for row in changes.values_list("citizen", "at", *Pad._fields).iterator()}
        for pk, arrived, traits in citizens:
            if pk in latest:
                at, *pad = latest[pk]
                yield traits, mood_after(Pad(*pad), traits, (moment - at).total_seconds(), pace_seconds)
            elif arrived <= moment:
                yield traits, baseline(traits)


def _moments() -> list[datetime]:
    """Evenly spaced over the last day in which any mood moved."""
    last = MoodChange.objects.aggregate(at=Max("at"))["at"]
    if last is None:
        return []
    first = MoodChange.objects.filter(at__gte=last - WINDOW).aggregate(at=Min("at"))["at"]
    return sorted({first + (last - first) * (n + 0.5) / MOMENTS for n in range(MOMENTS)})
