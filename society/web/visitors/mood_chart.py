"""A citizen's mood over time: each recorded swing, and the drift back to its baseline in between."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from math import floor
from typing import NamedTuple

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from citizens.models import Citizen, MoodChange
from citizens.personality import MoodLabel, Pad, mood_label
from citizens.personality.mood import mood_after
from runtime import clock

_SAMPLES = 120
_TAIL_GAPS = 3
"""A mood is at rest this many session gaps after a swing. A longer silence would only squeeze the rest."""


class MoodChart(NamedTuple):
    svg: SafeString
    moods: list[MoodLabel]
    """Those whose colours appear."""
    start: datetime
    end: datetime


def mood_chart(citizen: Citizen, swings: Sequence[MoodChange]) -> MoodChart:
    """`swings` run from the oldest, and there is at least one.

    Places are percentages and only the lines are stretched, so dots and text keep their size at any width.
    """
    start = swings[0].at
    end = min(clock.now(), swings[-1].at + timedelta(seconds=_TAIL_GAPS * citizen.mood_pace))
    span = max(end - start, timedelta(seconds=1))

    def across(moment: datetime) -> float:
        return round(100 * ((moment - start) / span), 2)

    course = [(across(moment), pad) for moment, pad in _course(citizen, swings, span)]
    # The scale runs from +1 down by halves, and below 0 only as far as this mood went.
    lowest = min(0, floor(2 * min(min(pad.valence, pad.arousal) for _, pad in course)))
    ticks = [half / 2 for half in range(lowest, 3)]

    def down(value: float) -> float:
        return round(2 + 92 * (1 - value) / (1 - ticks[0]), 1)

    runs = [
        (label, next(points)[0])
        for label, points in groupby(course, lambda point: mood_label(point[1], citizen.traits))
    ]
    band = format_html_join(
        "",
        '<rect data-mood="{0}" x="{1}%" y="100%" width="{2}%" height="8"><title>{0}</title></rect>',
        (
            (label, left, round(right - left, 2))
            for (label, left), right in zip(runs, [*(left for _, left in runs[1:]), 100], strict=True)
        ),
    )
    dots = format_html_join(
        "",
        '<circle data-mood="{0}" cx="{1}%" cy="{2}%" r="4.5"><title>{3}: {0}</title></circle>',
        ((swing.label, across(swing.at), down(swing.valence), swing.cause) for swing in swings),
    )
    svg = format_html(
        '<svg class="chart course" role="img" aria-label="Valence and arousal over time. '
        'The swings are listed below.">{}<svg viewBox="0 0 100 100" preserveAspectRatio="none">'
        '<polyline class="arousal" points="{}"/><polyline class="valence" points="{}"/></svg>{}{}</svg>',
        format_html_join(
            "",
            '<line class="grid" x2="100%" y1="{0}%" y2="{0}%"/>'
            '<text x="-8" y="{0}%" dy="4" text-anchor="end">{1}</text>',
            ((down(tick), f"{tick:g}") for tick in ticks),
        ),
        " ".join(f"{x},{down(pad.arousal)}" for x, pad in course),
        " ".join(f"{x},{down(pad.valence)}" for x, pad in course),
        band,
        dots,
    )
    seen = {label for label, _ in runs} | {swing.label for swing in swings}
    return MoodChart(svg, [label for label in MoodLabel if label in seen], start, end)


def _course(
    citizen: Citizen, swings: Sequence[MoodChange], span: timedelta
) -> Iterator[tuple[datetime, Pad]]:
    ends = [*(swing.at for swing in swings[1:]), swings[0].at + span]
    for swing, until in zip(swings, ends, strict=True):
        pad, gap = Pad(swing.valence, swing.arousal, swing.dominance), until - swing.at
        steps = 1 + int(_SAMPLES * (gap / span))
        for step in range(steps + 1):
            elapsed = gap * step / steps
            yield (
                swing.at + elapsed,
                mood_after(pad, citizen.traits, elapsed.total_seconds(), citizen.mood_pace),
            )
