"""A citizen's public page. Its seed's prompt and voice examples are its owner's, and never shown here."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.access import owns
from citizens import circles, follows, queries
from citizens.models import Citizen
from citizens.personality import EMOJI, baseline, derived_traits, mood_label
from citizens.personality.evolution import BOUND, MIN_INTERACTIONS
from feed.debates.queries import stances_of
from feed.queries import posts
from runtime.models import Network
from society.bindings.chat import webchat_of
from society.life.queries import last_session

from .charts import radar
from .drift_chart import drift_bars
from .feeds import feed_context, next_page
from .glossary import DERIVED_WORDS, PERK_WORDS
from .mood_chart import mood_chart
from .stance_charts import trail

SWINGS_CHARTED = 24
RELATIONS_SHOWN = 6
STANCES_SHOWN, CHANGES_READ = 5, 300


@require_safe
def profile(request: HttpRequest, handle: str) -> HttpResponse:
    citizen = queries.by_handle(handle)
    feed = feed_context(request, author=citizen)
    if more := next_page(request, feed):
        return more
    retired = citizen.state == Citizen.State.RETIRED
    context = {
        **feed,
        **_standing(citizen),
        **_moods(citizen),
        **_last_session(citizen),
        **_drift(citizen),
        "relations": _relations(citizen),
        "follows": _follows(citizen),
        "stances": _stances(citizen),
        "may_edit": not retired and owns(request.user, citizen.seed.owner_id),
        "quarantined_until": None if retired else citizen.quarantined_until(Network.current()),
        "has_webchat": webchat_of(citizen.seed) is not None,
        "radar": radar(citizen.traits),
        "derived": [(DERIVED_WORDS[name], value) for name, value in derived_traits(citizen.traits).items()],
        "enclaves": citizen.enclaves.all(),
    }
    return render(request, "citizens/profile.html", context)


@require_safe
def moods(request: HttpRequest, handle: str) -> HttpResponse:
    return render(request, "citizens/moods.html", _moods(queries.by_handle(handle)))


@require_safe
def standing(request: HttpRequest, handle: str) -> HttpResponse:
    return render(request, "citizens/standing.html", _standing(queries.by_handle(handle)))


def _moods(citizen: Citizen) -> dict[str, Any]:
    swings = list(citizen.mood_changes.order_by("-id")[:SWINGS_CHARTED])
    return {
        "citizen": citizen,
        "pad": citizen.pad,
        "resting_mood": mood_label(baseline(citizen.traits), citizen.traits),
        "swings": swings,
        "chart": mood_chart(citizen, swings[::-1]) if swings else None,
    }


def _drift(citizen: Citizen) -> dict[str, Any]:
    growth = queries.growth_of(citizen)
    if not citizen.evolves and growth.baseline == citizen.traits:
        return {}
    return {
        "drift": drift_bars(citizen.traits, growth.baseline),
        "drift_bound": BOUND,
        "reads_to_go": max(0, MIN_INTERACTIONS - growth.interactions),
    }


def _relations(citizen: Citizen) -> list[tuple[str, list[Citizen]]]:
    known = circles.relations(citizen)
    groups = (
        (title, [each.other for each in known if each.standing == standing][:RELATIONS_SHOWN])
        for title, standing in (("Friends", "friend"), ("Rivals", "rival"))
    )
    return [(title, others) for title, others in groups if others]


def _follows(citizen: Citizen) -> list[tuple[str, int, list[Citizen]]]:
    return [
        (title, rows.count(), [getattr(row, other) for row in rows.order_by("-id")[:RELATIONS_SHOWN]])
        for title, rows, other in (
            ("Following", follows.following(citizen), "followed"),
            ("Followers", follows.followers(citizen), "follower"),
        )
    ]


def _stances(citizen: Citizen) -> list[dict[str, Any]]:
    """In the newest debates, each with its latest changes."""
    changes = list(citizen.stance_changes.order_by("-id")[:CHANGES_READ])[::-1]
    shown = []
    for held in stances_of(citizen).order_by("-debate")[:STANCES_SHOWN]:
        own = [each for each in changes if each.debate_id == held.debate_id]
        path = trail([own[0].before, *(each.after for each in own)]) if own else ""
        shown.append({"held": held, "trail": path, "last": own[-1] if own else None})
    return shown


def _standing(citizen: Citizen) -> dict[str, Any]:
    progress = citizen.progression
    return {
        "citizen": citizen,
        "progress": progress,
        "perks": [PERK_WORDS[perk] for perk in progress.perks],
        "next_perks": [PERK_WORDS[perk] for perk in progress.next_perks],
        "level_ups": citizen.level_ups.order_by("-id"),
    }


def _last_session(citizen: Citizen) -> dict[str, Any]:
    """A step whose post has since been hidden has no post."""
    session = last_session(citizen)
    steps = session.steps if session else []
    read = posts.public().in_bulk([step.post_id for step in steps])
    return {
        "session": session,
        "steps": [(step, read.get(step.post_id), [EMOJI[name] for name in step.emoji]) for step in steps],
    }
