"""Stances as pictures. A page that shows one links `css/debates.css`."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import accumulate

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from feed.debates.stances import BANDS
from feed.models import Spread


def split(counts: Mapping[str, int]) -> SafeString:
    """One bar: those for on the left, and those against on the right."""
    sizes = [counts[side] for side in ("for", "undecided", "against")]
    parts = zip((4, 2, 0), accumulate([0, *sizes]), sizes, strict=False)
    return format_html(
        '<svg class="split" viewBox="0 0 {} 1" preserveAspectRatio="none" aria-hidden="true">{}</svg>',
        sum(sizes) or 1,
        format_html_join("", '<rect class="band-{}" x="{}" width="{}" height="1"/>', parts),
    )


def course(spreads: Sequence[Spread]) -> SafeString:
    """The share of citizens in each band over time, with those for on top."""
    xs = _across([spread.at for spread in spreads])
    tops = [[1 - part / (sum(each.bands) or 1) for part in accumulate(each.bands)] for each in spreads]
    areas = [
        (
            band,
            " ".join(f"{x:.1f},{100 * top[band]:.1f}" for x, top in zip(xs, tops, strict=True)),
            BANDS[band],
        )
        for band in reversed(range(len(BANDS)))
    ]
    return format_html(
        '<svg class="spread" viewBox="0 0 100 100" preserveAspectRatio="none" role="img" '
        'aria-label="The share of citizens on each side, over time">{}</svg>',
        format_html_join(
            "", '<polygon class="band-{}" points="0,100 {} 100,100"><title>{}</title></polygon>', areas
        ),
    )


def trail(stances: Sequence[float]) -> SafeString:
    """One citizen's stance, change by change. The middle line is undecided."""
    ys = [*stances, stances[-1]]
    points = " ".join(f"{100 * n / (len(ys) - 1):.1f},{-stance:.2f}" for n, stance in enumerate(ys))
    return format_html(
        '<svg class="trail" viewBox="0 -1.1 100 2.2" preserveAspectRatio="none" role="img" '
        'aria-label="From {} to {}"><path d="M0 0H100"/><polyline points="{}"/></svg>',
        f"{stances[0]:+.2f}",
        f"{stances[-1]:+.2f}",
        points,
    )


def _across(times: Sequence[datetime]) -> list[float]:
    span = times[-1] - times[0]
    return [
        100 * (at - times[0]) / span if span else 100 * n / (len(times) - 1) for n, at in enumerate(times)
    ]
