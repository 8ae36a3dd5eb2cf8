"""What a batch of sessions does to the traits of citizens that evolve."""

from collections.abc import Iterable

from citizens.actions import evolution
from citizens.models import Citizen
from citizens.personality.evolution import Habits, habits_of
from society.models import Session

from .session import Outcome

SESSIONS_AVERAGED = 400


def evolve_traits(sessions: Iterable[tuple[Citizen, Outcome]]) -> None:
    """After the sessions are stored. Makes no query unless one of the citizens evolves."""
    ticks = [
        (citizen, [(step.action, bool(step.emoji)) for step in outcome.steps])
        for citizen, outcome in sessions
        if citizen.evolves and outcome.steps
    ]
    if ticks:
        evolution.tick(ticks, network_average())


def network_average() -> Habits:
    latest = Session.objects.filter(posts_read__gt=0).only("log").order_by("-id")[:SESSIONS_AVERAGED]
    return habits_of(interaction for session in latest for interaction in session.interactions)
