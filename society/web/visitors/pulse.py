"""The report's figures, drawn."""

import threading
import time
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from runtime import fragments
from runtime.refusals import Refusal
from society.lab.report import measure_lately

from .talk_graph import talk_graph

POSTS = 5000
FRESH_SECONDS = 60
REST = 30
"""The report reads every citizen. It is kept for at least this many times as long as it took."""
PATIENCE_SECONDS = 2

_measuring = threading.Lock()


class Bar(NamedTuple):
    label: str
    figure: str
    width: str
    """Out of 100."""
    note: str = ""
    start: str = "0"


def pulse(request: HttpRequest) -> HttpResponse:
    report = fragments.find("report", None) or _measured()
    return render(
        request, "pulse.html", {"report": report, "newest": POSTS, **_charts(report), **talk_graph()}
    )


def _measured() -> dict[str, Any]:
    """By one request at a time, or in a large world a few visitors would hold every thread."""
    if not _measuring.acquire(timeout=PATIENCE_SECONDS):
        raise Refusal(
            "measuring", "The figures are being worked out. Reload this page in a moment.", retry_after=10
        )
    try:
        found: dict[str, Any] | None = fragments.find("report", None)
        if found:
            return found
        started, report = time.monotonic(), measure_lately(POSTS)
        return fragments.keep("report", None, max(FRESH_SECONDS, REST * (time.monotonic() - started)), report)
    finally:
        _measuring.release()


def _share(label: str, value: float | None, note: str = "") -> Bar:
    return Bar(label, "–" if value is None else f"{value:.0%}", f"{100 * (value or 0):.1f}", note)


def _index(label: str, value: float | None, note: str) -> Bar:
    return _share(label, value, note)._replace(figure="–" if value is None else f"{value:.2f}")


def _correlation(label: str, value: float | None) -> Bar:
    """Zero is in the middle, and a negative one runs to the left."""
    value = None if value is None else round(value, 2) + 0.0  # never "-0.00"
    figure, length = "–" if value is None else f"{value:+.2f}", 50 * (value or 0)
    note = "Here it is the other way round." if length < 0 else ""
    return Bar(label, figure, f"{abs(length):.1f}", note, f"{50 + min(length, 0):.1f}")


def _charts(report: dict[str, Any]) -> dict[str, list[Bar]]:
    talk, sense, voices = report["conversation"], report["semantics"], report["voices"]
    ranks, levels, views = report["rank_correlations"], report["levels"], report["opinions"]
    chance = f"Chance would get 1 in {voices['authors']}." if voices["author_guessed"] is not None else ""
    return {
        "moods": [_share(label, share) for label, share in report["moods"]["shares"].items()],
        "talk": [
            _share("Replies that get a reply", talk["replies_answered"]),
            _share("Authors who come back to their thread", talk["returning_authors"]),
            _share(
                "Replies that run both ways",
                talk["mutual_relations"],
                "Of pairs where one answered the other.",
            ),
            _share(
                "Posts by the busiest tenth", talk["top_tenth_share"], "Lower means more voices are heard."
            ),
        ],
        "writing": [
            _share(
                "Replies on the subject",
                sense["replies_closer_to_parent"],
                "Closer to their parent than to a random post.",
            ),
            _share("Author guessed from the words alone", voices["author_guessed"], chance),
            _share("Posts that nearly repeat another", sense["near_duplicates"]),
            _share("Drafts dropped before anyone saw them", report["drafts"]["drop_rate"]),
        ],
        "character": [
            _correlation("Extraverts write more", ranks["extraversion_posts"]),
            _correlation("The disagreeable downvote more", ranks["disagreeableness_downvotes"]),
        ],
        "polarisation": [
            _index("Polarisation", views["polarisation"], "0 when all agree; 1 with half at each extreme."),
            _share("Stances that have moved", views["stances_moved"]),
            _share("Votes that are up, on one's own side", views["own_side_upvotes"]),
            _share("Votes that are up, on the other side", views["other_side_upvotes"]),
        ],
        "echo": [
            _share("Replies within one side", views["same_side_replies"]),
            _index(
                "Gini of followers", views["follower_gini"], "0 when all have as many; 1 when one has all."
            ),
        ],
        "ei_index": [
            _correlation("E-I index of follows", views["ei_index"])._replace(
                note="−1: all follow only their own side. +1: only the other."
            )
        ],
        "levels": [
            Bar(name.title(), f"{count:,}", f"{100 * count / max(1, *levels.values()):.1f}")
            for name, count in levels.items()
        ],
    }
