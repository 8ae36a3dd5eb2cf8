"""Finding the citizen whose damaged rows stop others from browsing, and mending it."""

from collections.abc import Collection

from accounts.access import require_staff
from accounts.models import User
from citizens import damage
from citizens.actions.life import change_state
from citizens.models import Circle, Citizen, Evolution, Seed
from citizens.personality import TRAIT_NAMES, level_for
from feed import marks
from feed.models import Boost, Post, Reaction, ReadMarks, Vote
from runtime import bulk
from runtime.transactions import snapshot, write

_MARKS = "read_marks"


def set_aside_the_damaged(citizen_ids: Collection[int], post_ids: Collection[int]) -> bool:
    """Look at these citizens, and at what they did to these posts. True if one was newly set aside."""
    with snapshot():
        suspects = set(citizen_ids) - damage.notes().keys()
        unmarked = _with_bad_marks(suspects, post_ids)
        found = [(c, faults + [_MARKS] * (c.pk in unmarked)) for c, faults in damage.examine(suspects)]
    for citizen, faults in found:
        if faults:
            damage.set_aside(citizen, faults)
    return any(faults for _, faults in found)


def _with_bad_marks(citizen_ids: Collection[int], post_ids: Collection[int]) -> set[int]:
    """Marks that cannot be read, or that would let a citizen vote on a post again."""
    packed = marks.packed(citizen_ids)
    bad = {pk for pk, stored in packed.items() if damage.fails(marks.unpack, stored)}
    read = {pk: marks.unpack(packed.get(pk)) for pk in citizen_ids if pk not in bad}
    for table in (Vote._meta.db_table, Reaction._meta.db_table, Boost._meta.db_table):
        acts = f"SELECT citizen_id, post_id FROM {table} WHERE post_id IN {bulk.among(post_ids)}"
        for pk, post_id in bulk.select(f"{acts} AND citizen_id IN {bulk.among(read)}"):
            if not read[pk].has_read(post_id) and post_id not in read[pk].touched:
                bad.add(pk)
    return bad


def note_on(citizen: Citizen) -> str:
    """Why it is set aside; nothing if it is not."""
    return damage.notes().get(citizen.pk, "")


@write()
def repair(citizen: Citizen, *, by: User) -> None:
    """Give what cannot be used of it the value that a new citizen has, and resume it."""
    require_staff(by)
    if not note_on(citizen):
        return
    [(stored, faults)] = damage.examine([citizen.pk])
    new = vars(Seed()) | vars(Citizen())
    if "xp" in faults or "level" in faults:
        new["xp"] = sum(stored.xp_entries.values_list("amount", flat=True))
        new["level"] = level_for(new["xp"])
    values = {name: new[name] for name in faults if name in new}
    Seed.objects.filter(pk=stored.seed_id).update(**{n: v for n, v in values.items() if n in TRAIT_NAMES})
    Citizen.objects.filter(pk=stored.pk).update(**{n: v for n, v in values.items() if n not in TRAIT_NAMES})
    if "ties" in faults:
        Circle.objects.filter(pk=stored.pk).delete()
    if "evolution" in faults:
        Evolution.objects.filter(pk=stored.seed_id).delete()
    # What it has read may be what was lost, so it starts with the next post.
    newest = Post.objects.order_by("-id").values_list("pk", flat=True).first()
    ReadMarks(citizen_id=stored.pk, floor=newest or 0).save()
    damage.clear_note(stored)
    if stored.state == Citizen.State.PAUSED:
        change_state(stored, Citizen.State.ACTIVE, allowed_from=[Citizen.State.PAUSED])
