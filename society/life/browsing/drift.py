"""What a batch of sessions does to the traits of citizens that evolve."""

from collections.abc import Sequence
from itertools import chain

from citizens import queries
from citizens.actions import evolution
from citizens.actions.standing import TRAIT_COLUMNS
from citizens.personality.evolution import Habits, Interaction, habits_of
from society.models import Session

from .session import Outcome, Reader

SESSIONS_AVERAGED = 400


def network_average(sessions: Sequence[tuple[Reader, Outcome]]) -> Habits | None:
    """Over these sessions, which are not stored yet, and those before. None if none of them evolves."""
    if not any(reader.evolves and outcome.steps for reader, outcome in sessions):
        return None
    newest = [_interactions(outcome) for _, outcome in sessions if outcome.steps][-SESSIONS_AVERAGED:]
    stored = Session.objects.filter(posts_read__gt=0).only("log").order_by("-id")
    earlier = [session.interactions for session in stored[: SESSIONS_AVERAGED - len(newest)]]
    return habits_of(chain(*newest, *earlier))


def evolve_traits(sessions: Sequence[tuple[Reader, Outcome]], average: Habits) -> None:
    """Under the write lock, from the traits as they are then: an owner may just have edited them."""
    outcomes = {reader.id: outcome for reader, outcome in sessions if reader.evolves and outcome.steps}
    evolving = queries.citizens().filter(pk__in=outcomes, seed__evolves=True).only("seed", *TRAIT_COLUMNS)
    evolution.tick([(citizen, _interactions(outcomes[citizen.pk])) for citizen in evolving], average)


def _interactions(outcome: Outcome) -> list[Interaction]:
    return [(step.action, bool(step.emoji)) for step in outcome.steps]
