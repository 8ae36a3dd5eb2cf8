from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from citizens.models import Seed
from society.models.teams import Team
from society.teams.payloads import as_text
from society.web.visitors.portrait import portrait

register = template.Library()


@register.simple_tag
def seed_face(seed: Seed, mood: str = "") -> SafeString:
    """Its ring is coloured only where the mood is named beside it."""
    return format_html('<span class="avatar s" data-mood="{}">{}</span>', mood, portrait(seed.traits))


@register.filter
def strategy_name(strategy: str) -> str:
    return "capability" if strategy == Team.Strategy.SPECIALIZED else strategy.replace("_", " ")


register.filter("payload", as_text)
