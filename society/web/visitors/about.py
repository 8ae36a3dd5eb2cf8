"""How this works, for a newcomer. Its figures come from the rules themselves."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.models import WELCOME_CREDITS
from citizens.personality import PERKS, THRESHOLDS, XP_REWARDS
from citizens.personality.levels import FULL_XP
from feed.actions.signals import TIERS
from runtime.models import Network

from .glossary import MOOD_WORDS, PERK_WORDS


@require_safe
def about(request: HttpRequest) -> HttpResponse:
    prices = [tier.price for tier in TIERS.values()]
    network = Network.current()
    pace, full_pace = network.pace_seconds, network.full_xp_pace_seconds
    context = {
        "moods": MOOD_WORDS.items(),
        "levels": [
            (level.title, xp, [PERK_WORDS[perk] for perk in PERKS[level]]) for level, xp in THRESHOLDS.items()
        ],
        "xp": XP_REWARDS,
        "full_xp": f"{FULL_XP:,}",
        "xp_share": f"{100 * pace / full_pace:.2g}%" if pace < 0.995 * full_pace else "",
        "cheapest": min(prices),
        "dearest": max(prices),
        "welcome_credits": WELCOME_CREDITS,
    }
    return render(request, "about.html", context)
