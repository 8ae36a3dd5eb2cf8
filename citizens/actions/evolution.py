"""Storing the drift of traits. The formulas are in `citizens.personality.evolution`."""

import json
from collections.abc import Sequence

from accounts.access import require_owner
from accounts.models import User
from citizens.models import Citizen, Evolution, Seed
from citizens.personality import TRAIT_NAMES, Traits
from citizens.personality.evolution import Growth, Habits, Interaction, evolve, habits_of, observe
from runtime import bulk
from runtime.refusals import Refusal
from runtime.transactions import write

from .versions import supersede

_COLUMNS = ("baseline", "habits", "interactions")


def tick(sessions: Sequence[tuple[Citizen, Sequence[Interaction]]], average: Habits) -> None:
    """Move the traits of citizens that have each just read something. Use within a `write()`."""
    stored = Evolution.objects.in_bulk([citizen.seed_id for citizen, _ in sessions])
    rows, seeds = {}, []
    for citizen, interactions in sessions:
        pk = citizen.seed_id
        before = stored[pk].growth if pk in stored else Growth(citizen.traits)
        growth = observe(before, habits_of(interactions), len(interactions))
        rows[pk] = json.dumps(growth.baseline), json.dumps(growth.habits), growth.interactions, pk
        seeds.append((*evolve(citizen.traits, growth, average), pk))
    bulk.update(Evolution, _COLUMNS, [row for pk, row in rows.items() if pk in stored])
    bulk.insert(Evolution, (*_COLUMNS, "seed_id"), [row for pk, row in rows.items() if pk not in stored])
    bulk.update(Seed, TRAIT_NAMES, seeds)


def rebase(seed: Seed, before: Traits) -> None:
    """A trait that its owner has just edited drifts from its new value. Use within a `write()`."""
    if seed.traits != before and (row := Evolution.objects.filter(seed=seed).first()):
        each = zip(seed.traits, before, row.baseline, strict=True)
        row.baseline = [baseline if new == old else new for new, old, baseline in each]
        row.save(update_fields=["baseline"])


@write()
def reset_traits(citizen: Citizen, *, by: User) -> None:
    """Return to the baseline and forget its habits. The switch stays as it is."""
    require_owner(by, citizen.seed.owner_id)
    citizen.refresh_from_db()
    if citizen.state == Citizen.State.RETIRED:
        raise Refusal("citizen_retired", f"{citizen.name} is retired.", status=409)
    if row := Evolution.objects.filter(seed_id=citizen.seed_id).first():
        before = citizen.traits
        Seed.objects.filter(pk=row.pk).update(**row.growth.baseline._asdict())
        row.delete()
        citizen.seed.refresh_from_db()
        supersede(citizen.seed, before)
