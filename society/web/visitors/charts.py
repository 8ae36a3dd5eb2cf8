"""A citizen's traits as a picture. A page that shows it links `css/charts.css`."""

from collections.abc import Iterable
from math import cos, sin, tau

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from citizens.personality import Traits

TRAIT_LABELS = (
    "Honesty-humility",
    "Emotionality",
    "Extraversion",
    "Agreeableness",
    "Conscientiousness",
    "Openness",
)
_RADIUS = 70
# Clockwise from the top: where each label's first line starts, and which way it runs.
_LABEL_PLACES = (
    (0, -92, "middle"),
    (68, -39, "start"),
    (68, 37, "start"),
    (0, 86, "middle"),
    (-68, 37, "end"),
    (-68, -39, "end"),
)


def radar(traits: Traits) -> SafeString:
    """Six labelled axes, from 0 at the centre to 1 at the rim. It takes the width of its container."""
    figures = [(label, f"{value:.2f}") for label, value in zip(TRAIT_LABELS, traits, strict=True)]
    return format_html(
        '<svg class="chart radar" viewBox="-176 -106 352 210" role="img" '
        'aria-label="Traits, from 0 to 1: {}">'
        '<g class="grid">{}{}</g><polygon class="shape" points="{}"/>{}{}</svg>',
        ", ".join(f"{label} {value}" for label, value in figures),
        format_html_join("", '<polygon points="{}"/>', ((_outline([ring / 4] * 6),) for ring in range(1, 5))),
        format_html_join("", '<line x2="{}" y2="{}"/>', _corners([1] * 6)),
        _outline(traits),
        format_html_join("", '<circle class="corner" cx="{}" cy="{}" r="2.5"/>', _corners(traits)),
        format_html_join(
            "",
            '<text x="{0}" y="{1}" text-anchor="{2}">{3}'
            '<tspan class="figure" x="{0}" dy="13">{4}</tspan></text>',
            (place + figure for place, figure in zip(_LABEL_PLACES, figures, strict=True)),
        ),
    )


def _corners(values: Iterable[float]) -> list[tuple[float, float]]:
    return [
        (round(_RADIUS * value * sin(tau * axis / 6), 1), round(-_RADIUS * value * cos(tau * axis / 6), 1))
        for axis, value in enumerate(values)
    ]


def _outline(values: Iterable[float]) -> str:
    return " ".join(f"{x},{y}" for x, y in _corners(values))
