"""Where a draft stands, in words."""

from django import template

from moderation.models import Draft
from runtime import clock

register = template.Library()


@register.filter
def standing(draft: Draft) -> str:
    """Its state, counting a time-out that the scheduler has not recorded yet."""
    timed_out = draft.state == Draft.State.PENDING and draft.expires_at <= clock.now()
    return Draft.State.EXPIRED if timed_out else draft.state


@register.filter
def time_left(draft: Draft) -> str:
    minutes = int((draft.expires_at - clock.now()).total_seconds() // 60)
    if minutes < 1:
        return "under a minute left"
    if minutes < 120:
        return f"{minutes}m left"
    return f"{minutes // 60}h left" if minutes < 2880 else f"{minutes // 1440} days left"


@register.filter
def outcome(draft: Draft) -> str:
    state = standing(draft)
    return f"{state.capitalize()}: {draft.reason}" if draft.reason else f"{state.capitalize()}."
