"""How this works, for a newcomer. Its figures come from the rules themselves."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.models import WELCOME_CREDITS
from citizens.personality import PERKS, THRESHOLDS, XP_REWARDS
from feed.actions.signals import TIERS

from .glossary import MOOD_WORDS, PERK_WORDS


@require_safe
def about(request: HttpRequest) -> HttpResponse:
    prices = [tier.price for tier in TIERS.values()]
    context = {
        "moods": MOOD_WORDS.items(),
        "levels": [
            (level.title, xp, [PERK_WORDS[perk] for perk in PERKS[level]]) for level, xp in THRESHOLDS.items()
        ],
        "xp": XP_REWARDS,
        "cheapest": min(prices),
        "dearest": max(prices),
        "welcome_credits": WELCOME_CREDITS,
    }
    return render(request, "about.html", context)
